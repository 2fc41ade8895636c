import type { Command } from "commander";
import { findRun, isLive } from "../store/find-run.js";
import type { Context } from "./context.js";
import { examples, RUN_ARGUMENT } from "./help.js";
import { sendToRun } from "./send-control.js";

export function registerReload(program: Command, context: Context): void {
  program
    .command("reload")
    .description("apply a running loop's edited frontmatter")
    .argument(...RUN_ARGUMENT)
    .addHelpText("after", examples("ralph reload"))
    .action(async (name: string | undefined) => {
      const { previewReload } = await import("../app/resume-run.js");
      const folder = findRun(context.store, name, context.cwd, isLive);
      const changes = previewReload(folder, context.environment).join("; ") || "nothing has changed";
      await sendToRun(
        context,
        folder.id,
        { type: "reload" },
        `will apply the frontmatter before its next turn: ${changes}`,
      );
    });
}
