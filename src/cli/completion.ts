import { readFileSync } from "node:fs";
import { Argument, type Command } from "commander";
import { packagePath } from "../text/package-path.js";
import type { Context } from "./context.js";
import { examples } from "./help.js";

export function registerCompletion(program: Command, context: Context): void {
  program
    .command("completion")
    .description("print a script that completes commands, flags, loops and runs")
    .addArgument(new Argument("<shell>", "the shell").choices(["bash", "zsh", "fish"]))
    .addHelpText("after", examples('eval "$(ralph completion bash)"', "ralph completion fish | source"))
    .action((shell: string) => context.write(readFileSync(packagePath("templates", "completion", shell), "utf8")));

  // What those scripts call, with the words up to the cursor. When it offers nothing, they offer files.
  program
    .command("__complete", { hidden: true })
    .argument("[words...]")
    .action(async (words: string[]) => {
      const { findOffers } = await import("./offers.js");
      for (const { value, description } of findOffers(program, words, context))
        context.print(`${value}\t${description}`);
    });
}
