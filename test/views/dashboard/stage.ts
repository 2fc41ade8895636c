import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createSandbox, loopFile } from "../../support/sandbox.js";
import { startInTerminal } from "../../support/terminal.js";

export const LOOP = "tidy/RALPH.md";

/** A project with one loop, `tidy`, whose agent is puppet.js. */
export function createStage(frontmatter = {}, { files = {}, git = false } = {}) {
  const sandbox = createSandbox({ files, git });
  const cues = join(sandbox.root, "cues");
  mkdirSync(cues);
  const agent = [process.execPath, join(import.meta.dirname, "puppet.js"), cues].map((word) => `'${word}'`).join(" ");

  const stage = {
    sandbox,
    save: (changes = {}, body = "Tidy up.") =>
      sandbox.write({ [LOOP]: loopFile({ agent, ...frontmatter, ...changes }, body) }),

    cue(iteration, ...steps) {
      appendFileSync(join(cues, `${iteration}.jsonl`), steps.map((step) => `${JSON.stringify(step)}\n`).join(""));
    },

    /** Ends the agent's turn, with the totals that it reports. */
    finish(iteration, { tokens = 1000, usd = 0.25 } = {}) {
      stage.cue(iteration, { end: { total_cost_usd: usd, usage: { input_tokens: tokens } } });
    },

    /** What the agent was given, or nothing if it has not been started. */
    prompt(iteration) {
      const file = join(cues, `${iteration}.prompt`);
      return existsSync(file) ? readFileSync(file, "utf8") : "";
    },

    /** Runs the loop in a terminal, until its agent is at work. */
    async run(options = {}) {
      const terminal = startInTerminal(sandbox, ["run", "tidy"], options);
      await terminal.shows("Agent working");
      return terminal;
    },
  };
  stage.save();
  return stage;
}

export function numbered(count, word = "line") {
  return Array.from({ length: count }, (_, index) => `${word} ${index + 1}.`).join("\n");
}

export function codeLines(count) {
  return "console.log(1);\n".repeat(count);
}
