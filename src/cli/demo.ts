import type { Command } from "commander";
import { shortId } from "../views/figures.js";
import type { Context } from "./context.js";
import { examples } from "./help.js";
import { addDashboardFlags, type ViewFlags } from "./run-flags.js";

const DISCLAIMER = "The demo's agent is scripted: no model is called, nothing is paid, and its tokens are estimates.";

export function registerDemo(program: Command, context: Context): void {
  const command = program
    .command("demo")
    .description("watch a real loop with a scripted agent; needs no key or network");
  addDashboardFlags(command)
    .addHelpText("after", examples("ralph demo"))
    .action(async (flags: ViewFlags) => {
      const [{ runDemo }, { attend }] = await Promise.all([import("../app/demo.js"), import("./attend.js")]);
      if (!flags.json) context.print(`${DISCLAIMER}\n`);
      const isWatched = context.stdout.isTTY && !flags.json;
      const report = await attend(context, flags, (surroundings) => runDemo(surroundings, { isWatched }));
      if (report === null || flags.json) return;
      context.print(
        `Its changes: ralph diff ${shortId(report.id)}\nThe scratch project: ${report.project}\n\n${DISCLAIMER}`,
      );
    });
}
