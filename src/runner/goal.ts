import { describeLine } from "../loop/command-line.js";
import { verifyFeedback } from "./feedback.js";
import type { Run } from "./run.js";
import { runStep } from "./steps.js";

/** Records what keeps the run from being done. `verify` may be slow, so it runs only when nothing else is missing. */
export async function checkGoal(run: Run, { alwaysVerify = false } = {}): Promise<void> {
  const { state, settings, recorder } = run;
  if (settings.skipsFirstVerify && !state.iterations.some(({ isUsed }) => isUsed)) return;
  const unmet = run.stories.unmet();
  if (settings.stopOnCompletionSignal && !state.iterations.at(-1)?.signalGiven) {
    unmet.push("the agent has not given the completion signal");
  }
  if (settings.verify.length > 0 && (unmet.length === 0 || alwaysVerify)) unmet.push(...(await verify(run)));
  if (run.steering.halted.aborted) return;

  for (const { name, required, passed } of state.gates) if (required && !passed) unmet.push(`gate ${name} fails`);
  unmet.push(...((await run.work?.findUnmet()) ?? []));
  recorder.emit("goal_checked", { unmet });
}

async function verify(run: Run): Promise<string[]> {
  const { settings, recorder, steering } = run;
  for (const check of settings.verify) {
    const name = describeLine(check.run, settings.argValues);
    const result = await runStep(run, check, { kind: "verify", name, signal: steering.halted });
    if (result.exit.aborted) return [];
    if (result.failure === null) continue;
    recorder.emit("verify_result", { passed: false });
    recorder.emit("feedback_added", { source: "verify", text: verifyFeedback(name, result) });
    return [`verify fails (${result.failure})`];
  }
  recorder.emit("verify_result", { passed: true });
  return [];
}
