import type { Activity } from "./activity.js";
import type { RunEvent } from "./events.js";
import type { RunState } from "./run-state.js";

/** Whoever follows a run: a log, a dashboard, a hook. Secrets are masked in all that it is given. */
export interface RunListener {
  /** `state` already holds the event. It is the same object every time, and must not be changed. */
  onEvent(event: RunEvent, state: RunState): void;
  /** In place of `onEvent`, for what happened before the run was resumed. */
  onPastEvent?(event: RunEvent, state: RunState): void;
  onActivity?(activity: Activity, iteration: number): void;
}
