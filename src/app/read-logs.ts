import { setTimeout as sleep } from "node:timers/promises";
import type { Activity } from "../meter/activity.js";
import type { RunListener } from "../meter/listener.js";
import { FileTail } from "../store/file-tail.js";
import { followRun, openActivityReader } from "../store/follow.js";
import type { RunFolder } from "../store/run-folder.js";
import { LineSplitter } from "../text/line-splitter.js";
import { findIteration } from "./review-run.js";

const POLL_MS = 150;
const LONGEST_LINE_BYTES = 16 * 1024 * 1024;

export type LogKind = "readable" | "output" | "prompt";

export interface LogEntry {
  iteration: number;
  activity: Activity;
}

/** The stored logs of one iteration or of all, and with `follow` what is added to them while the run goes on. */
export async function* readLogs(
  folder: RunFolder,
  request: { iteration?: number; kind: LogKind; follow: boolean },
): AsyncGenerator<LogEntry> {
  let { state } = folder.read();
  if (request.iteration !== undefined) findIteration(state, request.iteration);
  let isLive = request.follow;
  const leaving = new AbortController();
  if (isLive) {
    const listener: RunListener = {
      onEvent(_, latest) {
        state = latest;
      },
    };
    void followRun(folder, listener, leaving.signal).finally(() => {
      isLive = false;
    });
  }

  try {
    for (
      let iteration = request.iteration ?? 1;
      iteration <= (request.iteration ?? Number.POSITIVE_INFINITY);
      iteration++
    ) {
      const latest = () => state.iterations.at(-1);
      while (isLive && (latest()?.number ?? 0) < iteration) await sleep(POLL_MS);
      if ((latest()?.number ?? 0) < iteration) return;

      const read = openLog(folder, iteration, request.kind);
      for (let isOver = false; !isOver; ) {
        isOver = !isLive || latest()?.number !== iteration || latest()?.outcome !== null;
        for (const activity of read(isOver)) yield { iteration, activity };
        if (!isOver) await sleep(POLL_MS);
      }
      // An agent that failed may have said nothing but why.
      const message = state.iterations.findLast(({ number }) => number === iteration)?.message;
      if (message && request.kind === "readable") yield { iteration, activity: { kind: "status", text: message } };
    }
  } finally {
    leaving.abort();
  }
}

/** Returns how to read what has been added since the last time. */
function openLog(folder: RunFolder, iteration: number, kind: LogKind): (toTheEnd: boolean) => Iterable<Activity> {
  if (kind === "readable") {
    const reader = openActivityReader(folder, iteration, Number.POSITIVE_INFINITY);
    return (toTheEnd) => reader.read({ toTheEnd });
  }
  const tail = new FileTail(folder.iterationFile(iteration, kind === "output" ? "output.log" : "prompt.md"));
  const lines: Activity[] = [];
  const onLine = (text: string) => lines.push({ kind: "text", text });
  const splitter = new LineSplitter(LONGEST_LINE_BYTES, { onLine, onOverlongLine: (start) => onLine(`${start}…`) });
  return function* (toTheEnd) {
    for (const chunk of tail.chunks()) {
      splitter.write(chunk);
      yield* lines.splice(0);
    }
    if (toTheEnd) splitter.end();
    yield* lines.splice(0);
  };
}
