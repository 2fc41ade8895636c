import type { Command } from "commander";
import type { Context } from "./context.js";
import { nonEmpty } from "./flag-values.js";
import { examples, RUN_ARGUMENT } from "./help.js";
import { sendToRun } from "./send-control.js";

export function registerSteer(program: Command, context: Context): void {
  program
    .command("steer")
    .description("put a note into a run's next prompt, once")
    .argument("<text>", "the note, in quotes", nonEmpty)
    .argument(...RUN_ARGUMENT)
    .addHelpText("after", examples('ralph steer "Leave the parser alone, and start with the failing test."'))
    .action(async (text: string, name: string | undefined) => {
      await sendToRun(context, name, { type: "note", text }, "will get the note in its next prompt");
    });
}
