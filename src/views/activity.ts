import type { Activity } from "../meter/activity.js";
import { oneLine, stripControlCodes } from "../text/control-codes.js";

/** An activity as plain lines that are safe for a terminal. */
export function describeActivity(activity: Activity): string {
  if (activity.kind === "text") return stripControlCodes(activity.text).replace(/\n$/, "");
  return activity.kind === "tool"
    ? `→ ${oneLine(`${activity.name} ${activity.target}`)}`
    : `(${oneLine(activity.text)})`;
}
