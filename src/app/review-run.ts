import type { IterationRecord, RunState } from "../meter/run-state.js";
import type { RunFolder } from "../store/run-folder.js";
import { plural } from "../text/count.js";
import { UserError } from "../text/user-error.js";
import type { PatchRequest } from "../workspace/patch.js";

export function findIteration(state: RunState, number: number): IterationRecord {
  const iteration = state.iterations.findLast((record) => record.number === number);
  if (iteration !== undefined) return iteration;
  throw new UserError(`There is no iteration ${number}: the run has ${plural(state.iterations.length, "iteration")}.`);
}

/** The two snapshots around one iteration's work, kept or rejected, or with no number around the whole run. */
export function locatePatch(
  folder: RunFolder,
  state: RunState,
  number: number | undefined,
  environment: NodeJS.ProcessEnv,
): PatchRequest {
  const baseline = state.baseline?.snapshot;
  if (baseline == null) {
    throw new UserError("This run has no snapshots. They are taken only in a git work tree, from the baseline on.");
  }
  const request = { directory: folder.snapshots, environment };
  if (number === undefined) {
    const last = state.iterations.findLast(({ after }) => after !== null);
    return { ...request, from: baseline, to: (last?.reverted ? last.before : last?.after) ?? baseline };
  }
  const { before, after } = findIteration(state, number);
  if (before !== null && after !== null) return { ...request, from: before, to: after };
  throw new UserError(`Iteration ${number} has no finished turn on record yet, so it has no diff.`);
}
