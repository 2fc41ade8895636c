import type { Control } from "../meter/control.js";
import { findRun, isLive } from "../store/find-run.js";
import type { RunFolder } from "../store/run-folder.js";
import { shortId } from "../views/figures.js";
import type { Context } from "./context.js";

/** Sends a control to a run in another process, and says what will come of it. */
export async function sendToRun(
  context: Context,
  name: string | undefined,
  control: Control,
  effect: string,
): Promise<RunFolder> {
  const { steerRun } = await import("../app/steer-run.js");
  const folder = findRun(context.store, name, context.cwd, isLive);
  const delivery = await steerRun(folder, control);
  const lateness = control.type === "note" ? "has just ended. The note waits for `ralph resume`" : "has just ended";
  context.print(`Run ${shortId(folder.id)} ${delivery === "too_late" ? lateness : effect}.`);
  if (delivery === "waiting")
    context.warn("The run has not answered yet; it may be suspended. The request waits for it.");
  return folder;
}
