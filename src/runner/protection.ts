import { scriptsOf } from "../loop/command-line.js";
import { plural } from "../text/count.js";
import { openProtection, type Protection } from "../workspace/protect.js";
import type { Checkpoint, Snapshots } from "../workspace/snapshots.js";
import { heldFeedback, listSome, restoredFeedback, unrestoredFeedback } from "./feedback.js";
import type { Run } from "./run.js";

const FILES_RECORDED = 100;

/** Guards what `protect` matches, and the loop's own scripts. */
export function protectFiles(
  { plan: { loop }, parts }: Run,
  snapshots: Snapshots,
  baseline: string,
): Promise<Protection> {
  const files = scriptsOf(loop, parts.project);
  return openProtection(snapshots, { baseline, globs: loop.settings.protect, files, loopFile: loop.file });
}

/** Puts back what a turn changed, and resolves to the project as it then stands. */
export async function restoreProtected(
  { recorder }: Run,
  protection: Protection,
  before: Checkpoint,
): Promise<Checkpoint> {
  const { restored, unrestored, recover, after } = await protection.enforce(before);
  if (recover !== null) {
    const files = restored.slice(0, FILES_RECORDED);
    recorder.emit("files_restored", { files, total: restored.length, undoCommand: recover });
    recorder.emit("feedback_added", { source: "protect", text: restoredFeedback(restored) });
  }
  if (unrestored.length > 0) {
    recorder.warn(
      `Could not put back ${listSome(unrestored)}: over 10 MB, or something is in the way. ` +
        "The run is not done until it is back, or you have saved it yourself between turns.",
    );
  }
  return after;
}

/** How changes to protected files keep the run from being done. The agent is told of each. */
export async function findProtectionUnmet({ recorder }: Run, protection: Protection): Promise<string[]> {
  const unmet: string[] = [];
  const count = (files: string[]) => `${plural(files.length, "protected file")} (${listSome(files)})`;
  const unrestored = await protection.unrestored();
  if (unrestored.length > 0) {
    unmet.push(`${count(unrestored)} could not be put back`);
    recorder.emit("feedback_added", { source: "unrestored", text: unrestoredFeedback(unrestored) });
  }
  const held = await protection.held();
  if (held.length > 0) {
    unmet.push(`git holds changes to ${count(held)}`);
    recorder.emit("feedback_added", { source: "held", text: heldFeedback(held) });
  }
  return unmet;
}
