import type { Block } from "../report/document.js";

/** What a worktree run's branch holds. */
export interface Branch {
  name: string;
  /** The worktree. */
  path: string;
  /** Null when the branch holds no change. */
  takeCommand: string | null;
  hasUncommitted: boolean;
  /** The run has not ended. */
  isLive: boolean;
}

/** Where a run's work is, and how to take it. `who` begins the sentence. */
export function composeBranch({ name, path, takeCommand, hasUncommitted, isLive }: Branch, who: string): Block[] {
  const say = (text: string): Block => ({ kind: "paragraph", text: `${who} ${text}` });
  if (isLive) return [say(`is still at work in ${path}, on branch ${name}.`)];
  const leftovers = hasUncommitted ? [say(`has work in ${path} that is not committed on ${name}.`)] : [];
  if (takeCommand === null) return hasUncommitted ? leftovers : [say(`changed nothing on branch ${name}.`)];
  return [say(`left its work on branch ${name}. To take it:`), { kind: "command", text: takeCommand }, ...leftovers];
}
