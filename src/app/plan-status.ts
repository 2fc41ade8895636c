import type { PlanStatus } from "../loop/dialects/poe-frontmatter.js";
import { writeStatus } from "../loop/dialects/poe-status.js";
import { LoopError, shortenPath } from "../loop/loop-error.js";
import type { EventType } from "../meter/events.js";
import type { RunListener } from "../meter/listener.js";
import type { RunState } from "../meter/run-state.js";
import { messageOf } from "../text/user-error.js";

/** None of these falls within a turn, so the write is never taken for the agent's work. */
const MOMENTS: readonly EventType[] = ["session_start", "session_resume", "iteration_end", "session_end"];

/** Keeps the `status` in a plan's frontmatter in step with the run. */
export function keepStatus(file: string, warn: (message: string) => void): RunListener {
  let lastProblem: string | null = null;
  return {
    onEvent({ eventType }, state) {
      if (!MOMENTS.includes(eventType)) return;
      try {
        writeStatus(file, statusOf(state));
      } catch (error) {
        const problem = error instanceof LoopError ? error.problem : messageOf(error);
        if (problem !== lastProblem) warn(`The status could not be written to ${shortenPath(file)}: ${problem}`);
        lastProblem = problem;
      }
    },
  };
}

function statusOf({ end, iterations }: RunState): PlanStatus {
  const iteration = iterations.findLast(({ outcome }) => outcome !== null && outcome !== "interrupted")?.number ?? 0;
  if (end === null) return { state: "in_progress", iteration };
  const ranItsCourse = ["done", "max_iterations", "failed", "stalled"].includes(end.reason ?? "");
  if (ranItsCourse && end.success) return { state: "completed", iteration };
  const hasFailed = ranItsCourse && iterations.at(-1)?.number === iteration;
  return { state: hasFailed ? "failed" : "open", iteration };
}
