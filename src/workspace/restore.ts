import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { type Difference, diffTrees, isStored, MODES, readBlobs } from "./objects.js";
import { ancestorsOf, inProject, inspect, isWithin, onDisk, parentOf, type RawPath } from "./paths.js";
import type { Repository } from "./repository.js";
import type { Snapshots } from "./snapshots.js";
import type { Undone } from "./undone.js";

export interface Restoration {
  /** Relative to the project. */
  restored: string[];
  /** Changed, but left so: either side is not stored, or something that cannot be saved or written is in the way. */
  unrestored: string[];
}

/**
 * Puts the wanted paths back as they are in the snapshot `target`. Before anything is touched, what will be replaced
 * is saved in `undone`, and what cannot be saved there is left alone.
 */
export async function restoreFiles(
  snapshots: Snapshots,
  target: string,
  isWanted: (path: RawPath) => boolean,
  undone: Undone,
): Promise<Restoration> {
  const { repository, store } = snapshots;
  const differences = await compareWithDisk(snapshots, target);
  const wanted = differences.filter(({ path }) => isWanted(path));
  const plan = planRestore(repository.root, wanted, differences);

  if (plan.size > 0) await undone.save(target, plan);
  for (const { path, before } of plan) if (!before) removeFile(repository, path);
  const writes = [...plan].flatMap(({ path, before }) => (before ? [{ path, ...before }] : []));
  for await (const [{ path, mode }, content] of readBlobs(store, writes)) {
    writeFile(repository.root, path, mode, content);
  }

  const names = (list: Difference[]) => list.map(({ path }) => inProject(repository, path));
  return {
    restored: names(wanted.filter((difference) => plan.has(difference))),
    unrestored: names(wanted.filter((difference) => !plan.has(difference))),
  };
}

async function compareWithDisk({ store, take }: Snapshots, target: string): Promise<Difference[]> {
  const differences = await diffTrees(store, target, await take());
  // A file that looks deleted may only have become ignored, and then it must be saved before it is replaced.
  const gone = differences.filter(({ after }) => !after).map(({ path }) => path);
  return gone.length === 0 ? differences : diffTrees(store, target, await take(gone));
}

/** The wanted differences that can be undone, with the new files that have to make way for them. */
function planRestore(root: string, wanted: Difference[], all: Difference[]): Set<Difference> {
  // The files of a nested repository that has lost its `.git` look new, but they are not.
  const unstored = new Set(all.filter(({ before }) => before?.mode === MODES.unstored).map(({ path }) => path));
  const isKnown = (one: Difference) => isStored(one) && !ancestorsOf(one.path).some((folder) => unstored.has(folder));
  const added = new Map(all.filter((one) => !one.before && isKnown(one)).map((one) => [one.path, one]));
  const plan = new Set<Difference>();
  for (const difference of wanted.filter(isKnown)) {
    const obstacles = findObstacles(root, difference)?.map((path) => added.get(path));
    if (!obstacles?.every((obstacle) => obstacle !== undefined)) continue;
    for (const step of [...obstacles, difference]) plan.add(step);
  }
  return plan;
}

/** What must go before a path can be put back. Null when its folder cannot be written. */
function findObstacles(root: string, { path, after }: Difference): RawPath[] | null {
  try {
    const firstNonFolder = ancestorsOf(path).find((folder) => !inspect(onDisk(root, folder))?.isDirectory());
    const place = firstNonFolder ?? path;
    fs.accessSync(onDisk(root, parentOf(place)), fs.constants.W_OK);
    return after ? [] : listLeaves(root, place);
  } catch {
    return null;
  }
}

function listLeaves(root: string, path: RawPath): RawPath[] {
  const stats = inspect(onDisk(root, path));
  if (!stats?.isDirectory()) return stats ? [path] : [];
  fs.accessSync(onDisk(root, path), fs.constants.W_OK);
  return fs.readdirSync(onDisk(root, path), "latin1").flatMap((name) => listLeaves(root, `${path}/${name}`));
}

function removeFile({ root, prefix }: Repository, path: RawPath): void {
  fs.rmSync(onDisk(root, path), { force: true });
  for (const folder of ancestorsOf(path).reverse()) {
    if (isWithin(prefix, folder)) return;
    try {
      fs.rmdirSync(onDisk(root, folder));
    } catch {
      return;
    }
  }
}

/** Renaming into place never writes through a symlink or a hard link, and never leaves half a file. */
function writeFile(root: string, path: RawPath, mode: string, content: Buffer): void {
  const destination = onDisk(root, path);
  const temporary = onDisk(root, join(parentOf(path), `.ralph-${randomUUID()}`));
  fs.mkdirSync(onDisk(root, parentOf(path)), { recursive: true });
  const existing = inspect(destination);
  if (existing?.isDirectory()) removeEmptyFolders(root, path);
  const isExecutable = mode === MODES.executable;
  try {
    if (mode === MODES.symlink) fs.symlinkSync(content, temporary);
    else {
      fs.writeFileSync(temporary, content, { flag: "wx", mode: isExecutable ? 0o777 : 0o666 });
      if (existing?.isFile()) fs.chmodSync(temporary, withExecutable(existing.mode, isExecutable));
    }
    fs.renameSync(temporary, destination);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

/** A private file stays private. */
function withExecutable(permissions: number, isExecutable: boolean): number {
  return (permissions & 0o666) | (isExecutable ? (permissions & 0o444) >> 2 : 0);
}

function removeEmptyFolders(root: string, path: RawPath): void {
  for (const entry of fs.readdirSync(onDisk(root, path), "latin1")) {
    if (inspect(onDisk(root, `${path}/${entry}`))?.isDirectory()) removeEmptyFolders(root, `${path}/${entry}`);
  }
  fs.rmdirSync(onDisk(root, path));
}
