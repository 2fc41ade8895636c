/** What an operator can ask of a run, by a signal, a key or another terminal. */
export type Control =
  | { type: "stop"; now: boolean; signal?: NodeJS.Signals }
  | { type: "pause" }
  | { type: "resume" }
  | { type: "note"; text: string }
  /** Apply the frontmatter as it now stands in the file. */
  | { type: "reload" }
  | { type: "skip_wait" };
