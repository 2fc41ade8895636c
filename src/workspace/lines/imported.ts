import { type Git, GitError } from "../git.js";
import { type Difference, diffTrees, type Entry, parseDifferences, readBlobs } from "../objects.js";
import type { RawPath } from "../paths.js";
import { type Position, readReflog } from "../position.js";
import { countFile } from "./count.js";
import { isRegular, type RoleOf } from "./sources.js";

/** How many times each line, by its key, was added to each file. */
export type Tally = Map<RawPath, Map<number, number>>;

export interface Turn {
  before: Position;
  after: Position;
}

const MAX_REFLOG_ENTRIES = 1000;
const OWN_COMMIT = /^commit(?! \((?:merge|cherry-pick)\))/;

/** The lines that came with a merge, pull, rebase or checkout: all that HEAD gained, less the turn's own commits. */
export async function findImported(git: Git, turn: Turn, roleOf: RoleOf): Promise<Tally> {
  try {
    return await tallyImported(git, turn, roleOf);
  } catch (error) {
    // The turn replaced the repository or pruned its earlier commits, so no history is left to go by.
    if (error instanceof GitError) return new Map();
    throw error;
  }
}

async function tallyImported(git: Git, { before, after }: Turn, roleOf: RoleOf): Promise<Tally> {
  const tally: Tally = new Map();
  const add = (differences: Difference[], sign: 1 | -1) => addLines(git, tally, differences, roleOf, sign);
  if (after.operation === "merge" && before.operation !== "merge") {
    const base = await git.ask(["merge-base", "HEAD", "MERGE_HEAD"]);
    if (base) await add(await diffTrees(git, base, "MERGE_HEAD"), 1);
  }
  if (after.head === null || after.head === before.head) return tally;

  const own = await findOwnCommits(git, { before, after });
  if (own === "all") return tally;
  const oldHead = before.head ?? (await git.text(["hash-object", "-t", "tree", "--stdin"], ""));
  await add(await diffTrees(git, oldHead, after.head), 1);
  const args = ["diff-tree", "--stdin", "-r", "-z", "--root", "--no-commit-id", "--no-renames"];
  await add(parseDifferences(await git.records(args, own.map((commit) => `${commit}\n`).join(""))), -1);
  return tally;
}

async function findOwnCommits(git: Git, { before, after }: Turn): Promise<string[] | "all"> {
  if (after.reflog === null || after.reflog === before.reflog) {
    // There is no reflog, so a merge is all that can be recognised: the first parents are taken for the agent's.
    const range = before.head === null ? `${after.head}` : `${before.head}..${after.head}`;
    return (await git.text(["rev-list", "--first-parent", "--no-merges", range, "--"])).split("\n");
  }
  const reflog = await readReflog(git, MAX_REFLOG_ENTRIES);
  const end = reflog.findIndex(({ digest }) => digest === before.reflog);
  const moves = end === -1 ? reflog : reflog.slice(0, end);
  const commits = moves.filter(({ action }) => OWN_COMMIT.test(action));
  return commits.length === moves.length ? "all" : commits.map(({ commit }) => commit);
}

async function addLines(git: Git, tally: Tally, differences: Difference[], roleOf: RoleOf, sign: 1 | -1) {
  const blobs = differences
    .filter(({ path, after }) => roleOf(path, after) === "source")
    .flatMap(({ path, before, after }) => {
      const oldLines = new Map<number, number>();
      const side = (entry: Entry | null, isOld: boolean) =>
        isRegular(entry) ? [{ id: entry.id, path, oldLines, isOld }] : [];
      return [...side(before, true), ...side(after, false)];
    });

  for await (const [{ path, oldLines, isOld }, content] of readBlobs(git, blobs)) {
    const added = tally.get(path) ?? new Map<number, number>();
    tally.set(path, added);
    for (const key of countFile(path, content)?.keys ?? []) {
      if (isOld) increase(oldLines, key, 1);
      else if (!takeOne(oldLines, key)) increase(added, key, sign);
    }
  }
}

/** Lowers a line's count, if there is any left. */
export function takeOne(counts: Map<number, number> | undefined, key: number): boolean {
  if (!counts || (counts.get(key) ?? 0) <= 0) return false;
  increase(counts, key, -1);
  return true;
}

function increase(counts: Map<number, number>, key: number, amount: number): void {
  counts.set(key, (counts.get(key) ?? 0) + amount);
}
