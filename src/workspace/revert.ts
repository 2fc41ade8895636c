import { existsSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { quoteWords } from "../text/quote.js";
import { messageOf } from "../text/user-error.js";
import { isIgnoreFile } from "./file-list.js";
import type { Git } from "./git.js";
import { diffTrees } from "./objects.js";
import { locate, type RawPath } from "./paths.js";
import { indexCopyPath, type Position } from "./position.js";
import { type Restoration, restoreFiles } from "./restore.js";
import { findRevertObstacle } from "./revert-safety.js";
import { type Checkpoint, type Snapshots, takeCheckpoint } from "./snapshots.js";
import { Undone } from "./undone.js";

export type RevertResult = Reverted | { reverted: false; reason: string };

export interface Reverted extends Restoration {
  reverted: true;
  /** A command line that brings the files back, and the commits as a new branch; null when neither changed. */
  recover: string | null;
}

export interface RevertOptions {
  /** The project as the rejected work left it. A file that only changed later is someone else's, and stays. */
  after: Checkpoint;
  /** Names what is saved. A revert that was cut short is finished by running it again under the same name. */
  name: string;
  /** Absolute. It is never reverted. */
  loopFile: string;
}

/**
 * Puts the files, the index and the branch back as they were at `before`. Where that is not safe, it touches nothing
 * and gives the reason as a clause: "the stash changed".
 */
export async function revertTo(
  snapshots: Snapshots,
  before: Checkpoint,
  { after, name, loopFile }: RevertOptions,
): Promise<RevertResult> {
  const { git, root } = snapshots.repository;
  const now = await takeCheckpoint(snapshots);
  const reason = await findRevertObstacle(snapshots, before.position, now.position);
  if (reason !== null) return { reverted: false, reason };
  if (isAtNeither(now, before, after)) return { reverted: false, reason: "a commit was made after the turn" };
  const spared = await listChanged(snapshots, after.snapshot, now.snapshot);
  for (const path of await listChanged(snapshots, before.snapshot, after.snapshot)) spared.delete(path);
  for (const path of locate(root, loopFile)) spared.add(path);

  const undone = new Undone(snapshots, name);
  const bundle = `${undone.path}.bundle`;
  try {
    await saveStaged(git, now.position, `${undone.path}.staged.patch`);
    if (now.position.head !== null && now.position.head !== before.position.head) {
      await takeOffCommits(git, before.position.head, now.position.head, bundle);
    }
  } catch (error) {
    return { reverted: false, reason: messageOf(error) };
  }
  if (now.position.index?.digest !== before.position.index?.digest) restoreIndex(snapshots, before.position);
  const restoration = await restoreWorkTree(snapshots, before.snapshot, (path) => !spared.has(path), undone);

  const fetch = ["git", "-C", root, "fetch", "--quiet", bundle, `HEAD:ralph/rejected-${name}`];
  const commands = [existsSync(bundle) ? quoteWords(fetch) : null, undone.applyCommand];
  return { reverted: true, ...restoration, recover: commands.filter(Boolean).join(" && ") || null };
}

/** Whether HEAD or any file, the loop's own aside, is now as neither of the two checkpoints has it. */
export async function isTouchedByOthers(
  snapshots: Snapshots,
  one: Checkpoint,
  other: Checkpoint,
  loopFile: string,
): Promise<boolean> {
  const now = await takeCheckpoint(snapshots);
  const sinceOne = await listChanged(snapshots, one.snapshot, now.snapshot);
  const sinceOther = await listChanged(snapshots, other.snapshot, now.snapshot);
  for (const path of locate(snapshots.repository.root, loopFile)) sinceOne.delete(path);
  return isAtNeither(now, one, other) || [...sinceOne].some((path) => sinceOther.has(path));
}

function isAtNeither({ position }: Checkpoint, one: Checkpoint, other: Checkpoint): boolean {
  return position.head !== one.position.head && position.head !== other.position.head;
}

async function listChanged({ store }: Snapshots, from: string, to: string): Promise<Set<RawPath>> {
  return new Set((await diffTrees(store, from, to)).map(({ path }) => path));
}

/** The index can hold a version that is in no commit and no longer in the work tree. */
async function saveStaged(git: Git, { head }: Position, file: string): Promise<void> {
  // A second try would replace it with what the first has put back.
  if (existsSync(file)) return;
  const base = head ?? (await git.text(["hash-object", "-t", "tree", "--stdin"], ""));
  const patch = await git.bytes(["diff-index", "--cached", "-p", "--binary", base, "--"]);
  if (patch.length > 0) writeFileSync(file, patch, { mode: 0o600 });
}

/** The bundle keeps the commits safe from `git gc` without adding a ref to the user's repository. */
async function takeOffCommits(git: Git, oldHead: string | null, head: string, bundle: string): Promise<void> {
  const range = oldHead === null ? "HEAD" : `${oldHead}..HEAD`;
  await git.text(["bundle", "create", "--quiet", bundle, range, "--"]);
  const move = oldHead === null ? ["-d", "HEAD", head] : ["HEAD", oldHead, head];
  await git.text(["update-ref", "-m", "ralph: revert an iteration", ...move]);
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
  isWanted: (path: RawPath) => boolean,
  undone: Undone,
): Promise<Restoration> {
  const rules = await restoreFiles(snapshots, target, (path) => isIgnoreFile(path) && isWanted(path), undone);
  const rest = await restoreFiles(snapshots, target, isWanted, undone);
  return { restored: [...rules.restored, ...rest.restored], unrestored: rest.unrestored };
}
