import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "./git.js";
import { MODES, parseDifferences } from "./objects.js";
import { indexCopyPath, type Position } from "./position.js";
import type { Snapshots } from "./snapshots.js";

/** Why going back from `now` to `before` could lose or confuse something; null when it is safe. */
export async function findRevertObstacle(
  { repository, directory }: Snapshots,
  before: Position,
  now: Position,
): Promise<string | null> {
  const { git, gitDirectory } = repository;
  if (now.operation !== null) return `a ${now.operation} is open`;
  if (before.operation !== null) return `a ${before.operation} was open before the iteration`;
  if (now.branch !== before.branch) return `the checkout moved from ${nameOf(before)} to ${nameOf(now)}`;
  if (now.stash !== before.stash) return "the stash changed";
  if (now.head !== before.head) {
    if (now.head === null || !(await descendsFrom(git, now.head, before.head))) {
      return "commits from before the iteration were rewritten or dropped";
    }
    if (await reachesRemote(git, now.head, before.head)) return "a new commit was pushed, or is on a remote already";
  }

  if (now.index?.digest === before.index?.digest) return null;
  const lock = join(gitDirectory, "index.lock");
  if (existsSync(lock)) return `the index is locked (if no git command is running, delete ${lock})`;
  if (before.index === null) return null;
  const copy = indexCopyPath(directory, before);
  if (!existsSync(copy)) return "the copy of the earlier index is gone";
  const isWhole = await hasStagedObjects(git.withVariables({ GIT_INDEX_FILE: copy }), before.head);
  return isWhole ? null : "git has pruned content that was staged before the iteration";
}

function nameOf({ branch }: Position): string {
  return branch === null ? "a detached HEAD" : `branch ${branch}`;
}

async function descendsFrom(git: Git, head: string, oldHead: string | null): Promise<boolean> {
  return oldHead === null || (await git.ask(["merge-base", "--is-ancestor", oldHead, head])) !== null;
}

async function reachesRemote(git: Git, head: string, oldHead: string | null): Promise<boolean> {
  const count = ["rev-list", "--count", oldHead === null ? head : `${oldHead}..${head}`];
  const [all, local] = await Promise.all([git.text(count), git.text([...count, "--not", "--remotes"])]);
  return all !== local;
}

async function hasStagedObjects(git: Git, head: string | null): Promise<boolean> {
  const base = head ?? (await git.text(["hash-object", "-t", "tree", "--stdin"], ""));
  const ids = parseDifferences(await git.records(["diff-index", "--cached", "-z", "--no-renames", base, "--"]))
    .flatMap(({ after }) => (after && after.mode !== MODES.unstored ? [`${after.id}\n`] : []))
    .join("");
  return ids === "" || !/ missing$/m.test(await git.text(["cat-file", "--batch-check"], ids));
}
