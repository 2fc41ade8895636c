import { foldEvents } from "../meter/fold.js";
import { buildBrief } from "../meter/report.js";
import type { RunBrief } from "../meter/report-shape.js";
import { readEvents } from "./journal.js";
import type { RunFolder } from "./run-folder.js";

export type RunOrigin = Pick<RunBrief, "id" | "project" | "worktree" | "tags" | "startedAt">;

/** A run in brief, or null when it has no events. A cache beside the journal saves folding it for every listing. */
export function readBrief(folder: RunFolder): RunBrief | null {
  const cache = folder.caches().brief;
  const cached = cache.read();
  if (cached !== null) return cached;

  const { state, crashed, now } = folder.read();
  if (state.eventCount === 0) return null;
  // A live local run changes with the clock, and can crash without its journal growing.
  if (state.end === null && !crashed && folder.readOwner() !== null) return buildBrief(state, { now });
  const brief = buildBrief(state, { crashed });
  cache.write(brief);
  return brief;
}

/** What is fixed when a run starts. A live run has no cache, and this spares folding all of its journal. */
export function readOrigin(folder: RunFolder): RunOrigin | null {
  if (folder.readOwner() === null) return readBrief(folder);
  const cached = folder.caches().brief.read();
  if (cached !== null) return cached;
  const [first] = readEvents(folder.journal);
  return first === undefined ? null : buildBrief(foldEvents(folder.id, [first]));
}
