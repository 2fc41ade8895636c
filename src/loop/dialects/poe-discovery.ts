import { join, resolve } from "node:path";
import { expandHome, isFile, namesIn } from "../find.js";
import { LoopError } from "../loop-error.js";
import { parseMarkdown } from "../read.js";
import { readTextFile } from "../text-file.js";
import { isOtherKind } from "./poe-plan.js";

const PLANS = ".poe-code/ralph/plans";

export interface DiscoveryOptions {
  cwd: string;
  homeDir: string;
  /** Searched in place of `.poe-code/ralph/plans` in the project and the home directory. */
  planDirectory?: string;
}

export interface DiscoveredDoc {
  /** As `docPath` takes it: from `cwd`, from `~/`, or absolute. */
  path: string;
  displayPath: string;
}

/** The plans that poe-code's ralph would offer, by file name. */
export async function discoverDocs({ cwd, homeDir, planDirectory }: DiscoveryOptions): Promise<DiscoveredDoc[]> {
  const docs = new Map<string, { name: string; path: string }>();
  for (const written of planDirectory?.trim() ? [planDirectory.trim()] : [PLANS, `~/${PLANS}`]) {
    const directory = resolve(cwd, expandHome(written, homeDir));
    for (const name of namesIn(directory) ?? []) {
      const file = join(directory, name);
      if (!docs.has(file) && isPlan(file)) docs.set(file, { name, path: join(written, name) });
    }
  }
  return [...docs.values()]
    .sort((one, other) => one.name.toLowerCase().localeCompare(other.name.toLowerCase(), "en"))
    .map(({ path }) => ({ path, displayPath: path }));
}

function isPlan(file: string): boolean {
  if (!/\.md$/i.test(file) || !isFile(file)) return false;
  try {
    return !isOtherKind(parseMarkdown(readTextFile(file), file).root);
  } catch (error) {
    // A broken plan is still a plan, and whoever picks it is told what is wrong.
    if (error instanceof LoopError) return true;
    throw error;
  }
}
