import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { shortId } from "../views/figures.js";
import type { Context } from "./context.js";
import type { RunFlags } from "./run-flags.js";

/** Starts this same command again in a session of its own, and returns once its run is on record or was refused. */
export async function detach(context: Context, { json, models }: RunFlags): Promise<void> {
  const [script = "", command = "", ...words] = process.argv.slice(1);
  const child = spawn(process.execPath, [script, command, "--detached", ...words], {
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  let complaint = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    complaint += text;
  });

  const firstEvent = once(createInterface(child.stdout), "line").then(([line]) => JSON.parse(line));
  const started = await Promise.race([firstEvent, once(child, "close").then(() => null)]);
  if (started === null) {
    context.printError(complaint.replace(/^error: /, "").trimEnd());
    context.exitCode = child.exitCode ?? 1;
    return;
  }

  // A run carries on when its output is closed.
  for (const stream of [child.stdout, child.stderr]) stream.destroy();
  child.unref();
  const id = shortId(started.sessionId);
  if (json) context.write(`${JSON.stringify(started)}\n`);
  else if (models !== undefined) context.print(describeRace(started.payload.tags.race));
  else context.print(`Run ${started.sessionId} goes on in the background.\n  ralph watch ${id}\n  ralph stop ${id}`);
}

function describeRace(id: string): string {
  const steps = [
    [`ralph compare --tag race=${id}`, "the ranking so far"],
    ["ralph watch RUN", "follow one run"],
    ["ralph stop", "end them all"],
  ] as const;
  const lines = steps.map(([command, effect]) => `  ${command.padEnd(steps[0][0].length)}  # ${effect}`);
  return [`Race ${id} goes on in the background.`, ...lines].join("\n");
}
