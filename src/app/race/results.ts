import type { RunBrief } from "../../meter/report-shape.js";
import type { Run } from "../../runner/run.js";
import { isLive } from "../../store/find-run.js";
import type { RunStore } from "../../store/store.js";
import { messageOf } from "../../text/user-error.js";
import { shortId } from "../../views/figures.js";
import type { Branch } from "../../views/race/branches.js";

/** Commits what a worktree run has left uncommitted on its branch. Any other run is left alone. */
export async function commitWorktree({ state, recorder, parts, plan }: Run): Promise<void> {
  const { worktree } = state.start;
  if (worktree === undefined) return;
  try {
    const { commitResults } = await import("../../workspace/worktrees.js");
    await commitResults(worktree, `Results of ${plan.loop.name}, run ${shortId(state.id)}`, parts.environment);
  } catch (error) {
    recorder.warn(`The results could not be committed, and stay in ${worktree.path}: ${messageOf(error)}`);
  }
}

/** What a run's branch holds now. Null unless the run was made in a worktree on this machine, and the branch is there. */
export async function inspectBranch(
  store: RunStore,
  run: RunBrief,
  environment: NodeJS.ProcessEnv,
): Promise<Branch | null> {
  const { id, worktree } = run;
  // The paths and the command of a run that was posted here are another machine's, and are not to be trusted.
  if (!worktree?.base || !worktree.takeCommand || store.folder(id).readOwner() === null) return null;
  const { hasChanges, hasUncommittedWork } = await import("../../workspace/worktrees.js");
  const { path, origin, branch, base, takeCommand } = worktree;
  const [isChanged, hasUncommitted] = await Promise.all([
    hasChanges(origin, { base, branch }, environment),
    hasUncommittedWork(path, environment),
  ]);
  if (isChanged === null) return null;
  const resumeCommand = run.status === "crashed" ? `ralph resume ${shortId(id)}` : null;
  return {
    name: branch,
    path,
    takeCommand: isChanged ? takeCommand : null,
    hasUncommitted,
    isLive: isLive(run),
    resumeCommand,
  };
}
