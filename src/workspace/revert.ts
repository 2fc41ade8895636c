import { existsSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { quoteWords } from "../text/quote.js";
import { messageOf } from "../text/user-error.js";
import { isIgnoreFile } from "./file-list.js";
import type { Git } from "./git.js";
import { locate, type RawPath } from "./paths.js";
import { indexCopyPath, type Position } from "./position.js";
import { applyCommand, newSavePath, type Restoration, restoreFiles } from "./restore.js";
import { findRevertObstacle } from "./revert-safety.js";
import { type Checkpoint, type Snapshots, takeCheckpoint } from "./snapshots.js";

export type RevertResult = Reverted | { reverted: false; reason: string };

export interface Reverted extends Restoration {
  reverted: true;
  /** The snapshot of the work that was undone. */
  rejected: string;
  /** How many commits were taken off the branch. */
  commits: number;
  /** A command line that brings the files back, and the commits as a new branch; null when neither changed. */
  recover: string | null;
}

/**
 * Puts the files, the index and the branch back as they were at `before`, all but the loop's own file. Where that is
 * not safe, it touches nothing and gives the reason as a clause: "the stash changed". A revert that was cut short can
 * be run again.
 */
export async function revertTo(
  snapshots: Snapshots,
  before: Checkpoint,
  { loopFile }: { loopFile: string },
): Promise<RevertResult> {
  const { git, root } = snapshots.repository;
  const now = await takeCheckpoint(snapshots);
  const reason = await findRevertObstacle(snapshots, before.position, now.position);
  if (reason !== null) return { reverted: false, reason };

  const savePath = newSavePath(snapshots);
  const commands: string[] = [];
  let commits = 0;
  try {
    await saveStaged(git, now.position, `${savePath}.staged.patch`);
    if (now.position.head !== null && now.position.head !== before.position.head) {
      commits = await takeOffCommits(git, before.position.head, now.position.head, `${savePath}.bundle`);
      const branch = `ralph/rejected-${basename(savePath)}`;
      commands.push(quoteWords(["git", "-C", root, "fetch", "--quiet", `${savePath}.bundle`, `HEAD:${branch}`]));
    }
  } catch (error) {
    return { reverted: false, reason: messageOf(error) };
  }
  if (now.position.index?.digest !== before.position.index?.digest) restoreIndex(snapshots, before.position);

  const patchFile = `${savePath}.patch`;
  const restoration = await restoreWorkTree(snapshots, before.snapshot, locate(root, loopFile), patchFile);
  if (restoration.restored.length > 0) commands.push(applyCommand(snapshots, patchFile));
  return { reverted: true, rejected: now.snapshot, commits, ...restoration, recover: commands.join(" && ") || null };
}

/** The index can hold a version that is in no commit and no longer in the work tree. */
async function saveStaged(git: Git, { head }: Position, file: string): Promise<void> {
  const base = head ?? (await git.text(["hash-object", "-t", "tree", "--stdin"], ""));
  const patch = await git.bytes(["diff-index", "--cached", "-p", "--binary", base, "--"]);
  if (patch.length > 0) writeFileSync(file, patch, { mode: 0o600 });
}

/** The bundle keeps the commits safe from `git gc` without adding a ref to the user's repository. */
async function takeOffCommits(git: Git, oldHead: string | null, head: string, bundle: string): Promise<number> {
  const range = oldHead === null ? "HEAD" : `${oldHead}..HEAD`;
  const count = Number(await git.text(["rev-list", "--count", range, "--"]));
  await git.text(["bundle", "create", "--quiet", bundle, range, "--"]);
  const move = oldHead === null ? ["-d", "HEAD", head] : ["HEAD", oldHead, head];
  await git.text(["update-ref", "-m", "ralph: revert an iteration", ...move]);
  return count;
}

function restoreIndex({ repository, directory }: Snapshots, position: Position): void {
  const file = join(repository.gitDirectory, "index");
  if (position.index === null) {
    rmSync(file, { force: true });
    return;
  }
  // Git's own protocol, in one synchronous stretch so that the lock is held for as short a time as can be.
  const lock = `${file}.lock`;
  const content = readFileSync(indexCopyPath(directory, position));
  const wasLocked = existsSync(lock);
  try {
    writeFileSync(lock, content, { flag: "wx" });
    // Git trusts entries that are older than the index, so a newer time could hide an edit from it.
    utimesSync(lock, new Date(), new Date(position.index.modifiedMs));
    renameSync(lock, file);
  } catch (error) {
    if (!wasLocked) rmSync(lock, { force: true });
    throw error;
  }
}

/** The ignore rules go back first: by the agent's rules, an old file can look new and a new one can be hidden. */
async function restoreWorkTree(
  snapshots: Snapshots,
  target: string,
  loopPaths: RawPath[],
  patchFile: string,
): Promise<Restoration> {
  const rules = await restoreFiles(snapshots, target, isIgnoreFile, patchFile);
  const rest = await restoreFiles(snapshots, target, (path) => !loopPaths.includes(path), patchFile);
  return { restored: [...rules.restored, ...rest.restored], unrestored: rest.unrestored };
}
