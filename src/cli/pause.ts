import type { Command } from "commander";
import type { Context } from "./context.js";
import { examples, RUN_ARGUMENT } from "./help.js";
import { sendToRun } from "./send-control.js";

export function registerPause(program: Command, context: Context): void {
  program
    .command("pause")
    .description("hold a run before its next turn, until `ralph resume`")
    .argument(...RUN_ARGUMENT)
    .addHelpText("after", examples("ralph pause"))
    .action(async (name: string | undefined) => {
      await sendToRun(context, name, { type: "pause" }, "will pause before its next turn. `ralph resume` goes on");
    });
}
