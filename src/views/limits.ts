import type { Settings } from "../loop/loop.js";
import type { Limits } from "../meter/payloads.js";
import { formatDateTime } from "../text/clock-time.js";
import { formatCompact, formatUsd, plural } from "../text/count.js";
import { formatDuration } from "../text/duration.js";

/** What the run may spend. */
export function describeLimits({ iterations, usd, tokens, timeMs, until }: Limits): string {
  const parts = [
    iterations !== null && plural(iterations, "iteration"),
    usd !== null && formatUsd(usd),
    tokens !== null && `${formatCompact(tokens)} tokens`,
    timeMs !== null && formatDuration(timeMs),
    until !== null && `until ${formatDateTime(until)}`,
  ];
  return parts.filter(Boolean).join(" · ") || "none";
}

/** What else ends a turn or the run. */
export function describeSafeguards(settings: Settings): string {
  const { timeoutMs, idleTimeoutMs, stall, maxFailures, stopOnError, maxWaitMs, onRegression, protect } = settings;
  const parts = [
    timeoutMs === null ? "no timeout" : `timeout ${formatDuration(timeoutMs)}`,
    idleTimeoutMs !== null && `idle_timeout ${formatDuration(idleTimeoutMs)}`,
    stall !== null && `stall ${stall.after}`,
    stopOnError ? "stop_on_error" : maxFailures !== null && `max_failures ${maxFailures}`,
    `max_wait ${formatDuration(maxWaitMs)}`,
    onRegression === "revert" && "regressions are reverted",
    protect.length > 0 && `protect ${protect.join(", ")}`,
  ];
  return parts.filter(Boolean).join(" · ");
}
