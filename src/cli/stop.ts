import type { Command } from "commander";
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
      const folder = await sendToRun(
        context,
        name,
        { type: "stop", now },
        now ? "is stopping now" : "will stop after this iteration",
      );
      if (now) await (await import("../app/steer-run.js")).waitForEnd(folder);
    });
}
