import type { RunBrief } from "../../meter/report-shape.js";
import type { Tone } from "./markup.js";

/** An ending without a tone is a limit. It is a warning only if the run had a goal to reach. */
const ENDINGS = new Map<string | null, { label: string; tone?: Tone }>([
  ["max_iterations", { label: "Out of iterations" }],
  ["budget", { label: "Out of budget" }],
  ["usage_limit", { label: "At the usage limit" }],
  ["stopped", { label: "Stopped" }],
  ["stalled", { label: "Stalled", tone: "bad" }],
  ["crashed", { label: "Crashed", tone: "bad" }],
]);

export function statusOf({ status, stopReason, success }: RunBrief): { label: string; tone: Tone } {
  if (status === "running") return { label: "Running", tone: "live" };
  if (status === "paused") return { label: "Paused", tone: "warn" };
  const ending = ENDINGS.get(stopReason);
  if (ending !== undefined) return { tone: success ? "plain" : "warn", ...ending };
  return success ? { label: "Done", tone: "good" } : { label: "Failed", tone: "bad" };
}

/** Why it ended, in a sentence. A loop that posts its events gives that as its reason. */
export function explainEnding({ stopReason, message, loop }: RunBrief): string | null {
  if (message !== null) return message;
  if (stopReason === "crashed") return "Its process ended without recording why. `ralph resume` goes on with it.";
  if (stopReason === "failed") return loop && "`ralph report` gives the cause, on the machine that ran it.";
  return stopReason === "done" || ENDINGS.has(stopReason) ? null : stopReason;
}
