import { type Command, Option } from "commander";
import type { GatheredRun } from "../app/race/gather-runs.js";
import type { Block } from "../views/report/document.js";
import type { Context } from "./context.js";
import { nonEmpty, pairs } from "./flag-values.js";
import { examples } from "./help.js";

interface CompareFlags {
  by?: string;
  tag?: Record<string, string>;
  json?: boolean;
  markdown?: boolean;
}

export function registerCompare(program: Command, context: Context): void {
  program
    .command("compare")
    .description("rank runs: done first, then by cost, then by Ralph")
    .argument("[runs...]", "ids or export files (default: the latest run's race, or else this project's runs)")
    .option("--by <tag>", "a row for each value of this tag, with median and range", nonEmpty)
    .option("--tag <key=value>", "only the runs with this tag; may be repeated", pairs)
    .addOption(new Option("--json", "print it as JSON").conflicts("markdown"))
    .option("--markdown", "print it as Markdown")
    .addHelpText(
      "after",
      examples("ralph compare", "ralph compare 3f2a 9c41 theirs.json", "ralph compare --by model --markdown"),
    )
    .action(async (names: string[], flags: CompareFlags) => {
      const { gatherRuns } = await import("../app/race/gather-runs.js");
      const gathered = await gatherRuns(context.store, { names, tags: flags.tag ?? {}, by: flags.by }, context.cwd);
      if (flags.json) return context.printJson(await toData(gathered, flags));

      const blocks = await toPage(gathered, flags, context);
      if (flags.markdown) context.write((await import("../views/report/set-markdown.js")).setAsMarkdown(blocks));
      else await context.printPage(blocks);
    });
}

async function toData(gathered: GatheredRun[], { by }: CompareFlags) {
  const { groupRuns, rankRuns } = await import("../views/race/ranking.js");
  const runs = rankRuns(gathered).map(({ run }) => run);
  return (by === undefined ? runs : groupRuns(runs, by)).map((row, index) => ({ rank: index + 1, ...row }));
}

async function toPage(
  gathered: GatheredRun[],
  { by }: CompareFlags,
  { store, environment }: Context,
): Promise<Block[]> {
  const [{ composeGroups, composeRanking }, { groupRuns }, { inspectBranch }] = await Promise.all([
    import("../views/race/comparison.js"),
    import("../views/race/ranking.js"),
    import("../app/race/results.js"),
  ]);
  const runs = gathered.map(({ run }) => run);
  if (by !== undefined) return composeGroups(groupRuns(runs, by), by, runs);

  const entries = [];
  for (const { run, file } of gathered) {
    const branch = file === null ? await inspectBranch(store, run, environment) : null;
    entries.push({ label: run.tags.model ?? run.agent ?? file ?? "unknown", run, branch });
  }
  return composeRanking(entries);
}
