/** Something that an agent did, as a person would watch it. It is kept beside the journal, never in it. */
export type Activity =
  /** The agent's words, in whole lines. */
  | { kind: "text"; text: string }
  /** A tool call, with the file, command or pattern that it is aimed at. */
  | { kind: "tool"; name: string; target: string }
  /** A remark from the agent's CLI, such as a retry. */
  | { kind: "status"; text: string };
