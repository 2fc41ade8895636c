import type { RunBrief } from "../../meter/report-shape.js";
import type { Tone } from "./markup.js";

export interface Status {
  tone: Tone;
  /** A word or two, for a list. */
  label: string;
  headline: string;
}

const ENDINGS = new Map([
  ["done", ["Done", "Done"]],
  ["max_iterations", ["Iteration limit", "Stopped at its iteration limit"]],
  ["budget", ["Budget", "Stopped at its budget"]],
  ["usage_limit", ["Usage limit", "Stopped at the agent's usage limit"]],
  ["stopped", ["Stopped", "Stopped"]],
  ["stalled", ["Stalled", "Stalled"]],
  ["failed", ["Failed", "Failed"]],
  ["crashed", ["Crashed", "Crashed"]],
]);

const BAD_ENDINGS = new Set(["stalled", "failed", "crashed"]);

export function statusOf({ status, stopReason, success }: RunBrief): Status {
  if (status === "running") return { tone: "live", label: "Running", headline: "Running" };
  if (status === "paused") return { tone: "warn", label: "Paused", headline: "Paused" };
  const [label, headline] = ENDINGS.get(stopReason ?? "") ?? [];
  if (label === undefined || headline === undefined) {
    const word = success ? "Done" : "Failed";
    return { tone: success ? "good" : "bad", label: word, headline: word };
  }
  if (BAD_ENDINGS.has(stopReason ?? "")) return { tone: "bad", label, headline };
  return { tone: stopReason === "done" && success ? "good" : success ? "plain" : "warn", label, headline };
}

/** Why it ended, in a sentence. A loop that posts its events gives that as its reason. */
export function explainEnding({ stopReason, message, loop }: RunBrief): string | null {
  if (message !== null || stopReason === null) return message;
  if (stopReason === "crashed")
    return "Its process is gone and left no record of an end. `ralph resume` goes on with it.";
  if (!ENDINGS.has(stopReason)) return stopReason;
  return loop !== null && stopReason === "failed"
    ? "`ralph report` gives the cause, on the machine that ran it."
    : null;
}
