import type { RunBrief } from "../meter/report-shape.js";

const ENDINGS = new Map<string | null | undefined, string>([
  ["done", "Done"],
  ["max_iterations", "Out of iterations"],
  ["budget", "Out of budget"],
  ["usage_limit", "At the usage limit"],
  ["stopped", "Stopped"],
  ["stalled", "Stalled"],
  ["failed", "Failed"],
  ["crashed", "Crashed"],
]);

/** How every view names an ending. A loop that posts its events may give any words as its reason. */
export function nameEnding(reason: string | null | undefined, success: boolean | null): string {
  return ENDINGS.get(reason) ?? (success ? "Done" : "Failed");
}

/** False for a reason in a posting loop's own words. */
export function isOwnReason(reason: string | null | undefined): boolean {
  return ENDINGS.has(reason);
}

export function isDone({ stopReason, success }: RunBrief): boolean {
  return success === true && (stopReason === "done" || !isOwnReason(stopReason));
}
