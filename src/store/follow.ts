import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Activity } from "../meter/activity.js";
import { applyEvent } from "../meter/fold.js";
import type { RunListener } from "../meter/listener.js";
import { closeWhatIsOpen } from "../meter/rules/session.js";
import { createRunState, type RunState } from "../meter/run-state.js";
import { openEventReader } from "./journal.js";
import { JsonLinesReader } from "./json-lines.js";
import type { RunFolder } from "./run-folder.js";

const POLL_MS = 150;
/** Someone who joins late is shown this much of the latest activity. */
const BACKLOG_BYTES = 256 * 1024;

export interface Followed {
  state: RunState;
  crashed: boolean;
}

/** Replays a run to a listener and goes on as it grows, until it has ended or crashed, or `signal` aborts. */
export async function followRun(folder: RunFolder, listener: RunListener, signal?: AbortSignal): Promise<Followed> {
  const state = createRunState(folder.id);
  const events = openEventReader(folder.journal);
  let activity: { iteration: number; reader: JsonLinesReader<Activity> } | undefined;
  const passOnActivity = () => {
    for (const item of activity?.reader.read() ?? []) listener.onActivity?.(item, activity?.iteration ?? 0);
  };

  for (;;) {
    const isAbandoned = folder.isAbandoned();
    for (const event of events.read()) {
      if (event.eventType === "turn_end") passOnActivity();
      applyEvent(state, event);
      listener.onEvent(event, state);
    }

    const iteration = state.turn?.iterationNumber;
    if (iteration !== undefined && iteration !== activity?.iteration) {
      activity = { iteration, reader: openActivityReader(folder, iteration) };
    }
    passOnActivity();

    const crashed = isAbandoned && state.end === null;
    if (crashed) closeWhatIsOpen(state, state.lastEventAt);
    if (crashed || state.end !== null || signal?.aborted) return { state, crashed };
    await sleep(POLL_MS);
  }
}

/** Starts near the end of what the agent did in an iteration. */
export function openActivityReader(folder: RunFolder, iteration: number, backlogBytes = BACKLOG_BYTES) {
  const path = folder.iterationFile(iteration, "activity.jsonl");
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  return new JsonLinesReader<Activity>(path, ({ kind }) => kind !== undefined, Math.max(size - backlogBytes, 0));
}
