import { statSync } from "node:fs";
import { buildBrief } from "../meter/report.js";
import type { RunBrief } from "../meter/report-shape.js";
import { readJson, writeJson } from "./private-files.js";
import type { RunFolder } from "./run-folder.js";

/** Raise it when `RunBrief` or a figure changes, and older caches are worked out again. */
const CACHE_VERSION = 1;

interface CachedBrief {
  version: number;
  journalBytes: number;
  brief: RunBrief;
}

/** A run in brief, or null when it has no events. A cache beside the journal saves folding it for every listing. */
export function readBrief(folder: RunFolder): RunBrief | null {
  const journalBytes = statSync(folder.journal, { throwIfNoEntry: false })?.size;
  if (journalBytes === undefined) return null;
  const cached = readJson<CachedBrief>(folder.file("brief.json"));
  if (cached?.version === CACHE_VERSION && cached.journalBytes === journalBytes) return cached.brief;

  const { state, crashed, now } = folder.read();
  if (state.eventCount === 0) return null;
  // A live local run changes with the clock, and can crash without its journal growing.
  if (state.end === null && !crashed && folder.readOwner() !== null) return buildBrief(state, { now });
  const brief = buildBrief(state, { crashed });
  cacheBrief(folder, brief, journalBytes);
  return brief;
}

export function cacheBrief(folder: RunFolder, brief: RunBrief, journalBytes = statSync(folder.journal).size): void {
  try {
    writeJson(folder.file("brief.json"), { version: CACHE_VERSION, journalBytes, brief } satisfies CachedBrief);
  } catch {
    // A store that is full or read-only can still be listed.
  }
}
