import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Control } from "../meter/control.js";
import { readBrief } from "../store/briefs.js";
import { isLive } from "../store/find-run.js";
import { sendControl } from "../store/inbox.js";
import type { RunFolder } from "../store/run-folder.js";
import { UserError } from "../text/user-error.js";

const DELIVERY_PATIENCE_MS = 5000;
const ENDING_PATIENCE_MS = 15_000;
const POLL_MS = 25;

/** Sends a control to a run in another process. Resolves to whether the run has taken it yet. */
export async function steerRun(folder: RunFolder, control: Control): Promise<boolean> {
  if (folder.readOwner() === null) {
    throw new UserError(`Run ${folder.id} is only metered here. Steer it where it runs.`);
  }
  if (!isRunningHere(folder)) {
    throw new UserError(`Run ${folder.id} is not running. \`ralph resume ${folder.id.slice(0, 8)}\` goes on with it.`);
  }
  const letter = sendControl(folder, control);
  const giveUpAt = performance.now() + DELIVERY_PATIENCE_MS;
  while (existsSync(letter) && performance.now() < giveUpAt && !folder.isAbandoned()) await sleep(POLL_MS);
  return !existsSync(letter);
}

/** Resolves once the run has ended, or after longer than ending its processes can take. */
export async function waitForEnd(folder: RunFolder): Promise<void> {
  const giveUpAt = performance.now() + ENDING_PATIENCE_MS;
  while (isRunningHere(folder) && performance.now() < giveUpAt) await sleep(4 * POLL_MS);
}

export function isRunningHere(folder: RunFolder): boolean {
  const brief = readBrief(folder);
  return brief !== null && isLive(brief) && folder.readOwner() !== null;
}
