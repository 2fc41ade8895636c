import type { RunBrief } from "../../meter/report-shape.js";
import { isDone, isOwnReason, nameEnding } from "../endings.js";
import type { Tone } from "./markup.js";

const LIMITS = new Set<string | null>(["max_iterations", "budget", "usage_limit", "stopped"]);

export function statusOf(run: RunBrief): { label: string; tone: Tone } {
  const { status, stopReason, success } = run;
  if (status === "running") return { label: "Running", tone: "live" };
  if (status === "paused") return { label: "Paused", tone: "warn" };
  const label = nameEnding(stopReason, success);
  // A limit is a warning only if the run had a goal to reach.
  if (LIMITS.has(stopReason)) return { label, tone: success ? "plain" : "warn" };
  return { label, tone: isDone(run) ? "good" : "bad" };
}

/** Why it ended, in a sentence. A loop that posts its events gives that as its reason. */
export function explainEnding({ stopReason, message, loop }: RunBrief): string | null {
  if (message !== null) return message;
  if (stopReason === "crashed") return "Its process ended without recording why. `ralph resume` goes on with it.";
  if (stopReason === "failed") return loop && "`ralph report` gives the cause, on the machine that ran it.";
  return isOwnReason(stopReason) ? null : stopReason;
}
