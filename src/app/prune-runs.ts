import { rmSync, statSync } from "node:fs";
import type { RunBrief } from "../meter/report-shape.js";
import type { RunStore } from "../store/store.js";
import { DAY } from "../text/duration.js";
import { messageOf } from "../text/user-error.js";
import { hasUncommittedWork, removeWorktree } from "../workspace/worktrees.js";
import { isRunningHere } from "./steer-run.js";

export interface Pruning {
  deleted: string[];
  /** Runs that are old enough, and why they were spared. */
  kept: { id: string; reason: string }[];
}

/** Deletes the runs that were last active before a moment. A worktree goes with its run, and its branch stays. */
export async function pruneRuns(
  store: RunStore,
  { before, dryRun }: { before: number; dryRun: boolean },
  environment: NodeJS.ProcessEnv,
): Promise<Pruning> {
  const pruning: Pruning = { deleted: [], kept: [] };
  for (const brief of store.list({ withTwins: true })) {
    const { id, worktree, endedAt } = brief;
    const folder = store.folder(id);
    if ((endedAt === null ? statSync(folder.journal).mtimeMs : Date.parse(endedAt)) >= before) continue;
    try {
      const reason = await findReasonToKeep(store, brief, environment);
      if (reason !== null) {
        pruning.kept.push({ id, reason });
        continue;
      }
      if (!dryRun && worktree !== null && folder.readOwner() !== null) await removeWorktree(worktree.path, environment);
      if (!dryRun) rmSync(folder.path, { recursive: true, force: true });
      pruning.deleted.push(id);
    } catch (error) {
      pruning.kept.push({ id, reason: messageOf(error) });
    }
  }
  return pruning;
}

async function findReasonToKeep(store: RunStore, { id, worktree, endedAt }: RunBrief, environment: NodeJS.ProcessEnv) {
  const folder = store.folder(id);
  if (isRunningHere(folder)) return "it is still running";
  // What a posted run says of a worktree is about another machine, and is not to be acted on here.
  if (folder.readOwner() === null) {
    const mayBeLive = endedAt === null && Date.now() - statSync(folder.journal).mtimeMs < DAY;
    return mayBeLive ? "it has not ended, and posted an event within the last day" : null;
  }
  const hasWork = worktree !== null && (await hasUncommittedWork(worktree.path, environment));
  return hasWork ? `its worktree ${worktree.path} has uncommitted work` : null;
}
