import { foldEvents } from "../meter/fold.js";
import { buildBrief } from "../meter/report.js";
import type { RunBrief } from "../meter/report-shape.js";
import { readEvents } from "./journal.js";
import { readJson, writeJson } from "./private-files.js";
import type { RunFolder } from "./run-folder.js";

/** Raise it when `RunBrief` or a figure changes, and older caches are worked out again. */
const CACHE_VERSION = 1;

export type RunOrigin = Pick<RunBrief, "id" | "project" | "worktree" | "tags" | "startedAt">;

interface CachedBrief {
  version: number;
  journalBytes: number;
  brief: RunBrief;
}

/** A run in brief, or null when it has no events. A cache beside the journal saves folding it for every listing. */
export function readBrief(folder: RunFolder): RunBrief | null {
  const journalBytes = folder.journalBytes();
  const cached = readCache(folder, journalBytes);
  if (cached !== null) return cached;

  const { state, crashed, now } = folder.read();
  if (state.eventCount === 0) return null;
  // A live local run changes with the clock, and can crash without its journal growing.
  if (state.end === null && !crashed && folder.readOwner() !== null) return buildBrief(state, { now });
  const brief = buildBrief(state, { crashed });
  cacheBrief(folder, brief, journalBytes);
  return brief;
}

/** What is fixed when a run starts. A live run has no cache, and this spares folding all of its journal. */
export function readOrigin(folder: RunFolder): RunOrigin | null {
  if (folder.readOwner() === null) return readBrief(folder);
  const cached = readCache(folder, folder.journalBytes());
  if (cached !== null) return cached;
  const [first] = readEvents(folder.journal);
  return first === undefined ? null : buildBrief(foldEvents(folder.id, [first]));
}

export function cacheBrief(folder: RunFolder, brief: RunBrief, journalBytes = folder.journalBytes()): void {
  try {
    writeJson(folder.file("brief.json"), { version: CACHE_VERSION, journalBytes, brief } satisfies CachedBrief);
  } catch {
    // A store that is full or read-only can still be listed.
  }
}

function readCache(folder: RunFolder, journalBytes: number): RunBrief | null {
  const cached = readJson<CachedBrief>(folder.file("brief.json"));
  return cached?.version === CACHE_VERSION && cached.journalBytes === journalBytes ? cached.brief : null;
}
