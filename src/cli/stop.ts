import type { Command } from "commander";
import { readOrigin } from "../store/briefs.js";
import { findRun, isLive, runsOfProject } from "../store/find-run.js";
import type { Context } from "./context.js";
import { examples, RUN_ARGUMENT } from "./help.js";
import { sendToRun } from "./send-control.js";

export function registerStop(program: Command, context: Context): void {
  program
    .command("stop")
    .description("end a run after its current iteration")
    .argument(...RUN_ARGUMENT)
    .option("--now", "end it at once, with all that it has started")
    .addHelpText("after", examples("ralph stop", "ralph stop 3f2a --now"))
    .action(async (name: string | undefined, { now = false }: { now?: boolean }) => {
      const effect = now ? "is stopping now" : "will stop after this iteration";
      const names = name === undefined ? findLatest(context) : [name];
      const folders = await Promise.all(names.map((one) => sendToRun(context, one, { type: "stop", now }, effect)));
      if (!now) return;
      const { waitForEnd } = await import("../app/steer-run.js");
      await Promise.all(folders.map(({ id }) => waitForEnd(context.store, id)));
    });
}

/** The project's latest run, with all that are running in its race. */
function findLatest({ store, cwd }: Context): string[] {
  const latest = findRun(store, undefined, cwd, isLive);
  const race = readOrigin(latest)?.tags.race;
  if (race === undefined) return [latest.id];
  const live = runsOfProject(store.list(), cwd).filter((run) => isLive(run) && run.tags.race === race);
  return live.length === 0 ? [latest.id] : live.map(({ id }) => id);
}
