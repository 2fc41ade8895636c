import { HOUR, MINUTE, SECOND } from "../text/duration.js";
import type { Settings } from "./loop.js";

export const COMMAND_TIMEOUT_MS = 60 * SECOND;
/** For gates, `verify` and `setup`. */
export const CHECK_TIMEOUT_MS = 10 * MINUTE;
export const HOOK_TIMEOUT_MS = 30 * SECOND;
export const COMMAND_OUTPUT_BYTES = 100 * 1024;

/** The settings of a loop that has no frontmatter. */
export function defaultSettings(): Settings {
  return {
    agents: [],
    model: null,
    commands: [],
    args: [],
    argValues: {},
    iterations: null,
    timeoutMs: null,
    idleTimeoutMs: null,
    delayMs: 0,
    budget: { usd: null, tokens: null, timeMs: null, until: null },
    maxWaitMs: 6 * HOUR,
    stall: null,
    maxFailures: 5,
    stopOnError: false,
    verify: [],
    completionSignal: "RALPH_PROMISE_COMPLETE",
    stopOnCompletionSignal: false,
    stories: null,
    gates: [],
    protect: [],
    onRegression: "keep",
    setup: null,
    tags: {},
    meter: { include: [], exclude: [], prices: {}, joulesPerToken: {} },
    hooks: [],
  };
}
