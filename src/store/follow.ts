import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Activity } from "../meter/activity.js";
import type { RunListener } from "../meter/listener.js";
import { FOLLOW_POLL_MS, JournalFollower } from "./journal-follower.js";
import { JsonLinesReader } from "./json-lines.js";
import type { RunFolder } from "./run-folder.js";

/** Someone who joins late is shown this much of the latest activity. */
const BACKLOG_BYTES = 256 * 1024;

/** Replays a run to a listener and goes on as it grows, until it has ended or crashed, or `signal` aborts. */
export async function followRun(
  folder: RunFolder,
  listener: RunListener,
  signal?: AbortSignal,
): Promise<{ crashed: boolean }> {
  const run = new JournalFollower(folder);
  let activity: { iteration: number; reader: JsonLinesReader<Activity> } | undefined;
  const passOnActivity = () => {
    if (activity !== undefined)
      for (const item of activity.reader.read()) listener.onActivity?.(item, activity.iteration);
  };

  for (;;) {
    run.catchUp((event) => {
      if (event.eventType === "turn_end") passOnActivity();
      listener.onEvent(event, run.state);
    });

    const iteration = run.state.turn?.iterationNumber;
    if (iteration !== undefined && iteration !== activity?.iteration) {
      activity = { iteration, reader: openActivityReader(folder, iteration) };
    }
    passOnActivity();

    if (run.isOver || signal?.aborted) return { crashed: run.crashed };
    await sleep(FOLLOW_POLL_MS);
  }
}

/** Starts near the end of what the agent did in an iteration. */
export function openActivityReader(folder: RunFolder, iteration: number, backlogBytes = BACKLOG_BYTES) {
  const path = folder.iterationFile(iteration, "activity.jsonl");
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  return new JsonLinesReader<Activity>(path, ({ kind }) => kind !== undefined, Math.max(size - backlogBytes, 0));
}
