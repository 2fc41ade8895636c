import type { GateResult } from "../meter/payloads.js";
import { revertedFeedback } from "./feedback.js";
import type { Run } from "./run.js";

/** The required gates that passed before and fail now. One that timed out or could not start shows nothing. */
export function findRegressions(before: readonly GateResult[], now: readonly GateResult[]): string[] {
  const passedBefore = new Set(before.filter(({ passed }) => passed).map(({ name }) => name));
  const broken = now.filter(({ required, passed, inconclusive }) => required && !passed && !inconclusive);
  return broken.map(({ name }) => name).filter((name) => passedBefore.has(name));
}

/** Undoes the iteration if the loop asks for that and it broke a gate. Resolves to the gates, or null if it was kept. */
export async function revertIfRegressed({ work, state, recorder }: Run): Promise<string[] | null> {
  const iteration = state.iterations.at(-1);
  // An iteration that changed nothing broke nothing.
  if (!work?.canRevert || iteration === undefined || !(iteration.filesChanged || iteration.progressed)) return null;
  const gates = findRegressions(iteration.gatesBefore, state.gates);
  if (gates.length === 0) return null;

  const result = await work.revert();
  if (!result.reverted) {
    recorder.emit("revert_refused", { gates, reason: result.reason });
    return null;
  }
  recorder.emit("iteration_reverted", { gates, undoCommand: result.recover ?? "" });
  recorder.emit("feedback_added", { source: "revert", text: revertedFeedback(gates) });
  return gates;
}
