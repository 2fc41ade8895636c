import type { RunListener } from "../meter/listener.js";
import type { Launcher } from "../process/program.js";
import type { Secrets } from "../text/secrets.js";
import { IterationLog } from "./copy/iteration-log.js";
import { keepStatus } from "./plan-status.js";
import type { Session } from "./session.js";

interface Tools {
  launcher: Launcher;
  secrets: Secrets;
  warn(message: string): void;
}

/** The listeners for the records that a loop keeps among the user's own files, and the launcher for the run to use. */
export function openRecordKeepers(
  { plan: { loop }, isWorktree, drive }: Session,
  { launcher, secrets, warn }: Tools,
): { listeners: RunListener[]; launcher: Launcher } {
  const { name, file, workspace, iterationLog, writesStatus } = loop;
  if (iterationLog !== undefined && workspace !== undefined) {
    const log = new IterationLog({ file: iterationLog, name, current: workspace.current, secrets, warn });
    return { listeners: [log], launcher: log.watch(launcher) };
  }
  // Neither a rehearsal nor work on another branch says how the plan stands in the user's checkout.
  const keepsStatus = writesStatus && !isWorktree && drive === undefined;
  return { listeners: keepsStatus ? [keepStatus(file, warn)] : [], launcher };
}
