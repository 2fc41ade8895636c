import { randomUUID } from "node:crypto";
import { matchGlobs } from "./globs.js";
import { openHeldChanges } from "./held-changes.js";
import { diffTrees, listTree } from "./objects.js";
import { inProject, locate, type RawPath } from "./paths.js";
import { type Restoration, restoreFiles } from "./restore.js";
import { type Checkpoint, type Snapshots, takeCheckpoint } from "./snapshots.js";
import { Undone } from "./undone.js";
import { Unrestored } from "./unrestored.js";

export interface ProtectionOptions {
  /** The run's first snapshot. Only its files are protected, so new ones are allowed. */
  baseline: string;
  globs: readonly string[];
  /** Absolute paths that are protected too: the loop's scripts. */
  files: readonly string[];
  /** Absolute. It is never restored. */
  loopFile: string;
}

export interface Protection {
  /** How many files are protected. */
  size: number;
  /** Call it after every turn, with the checkpoint from just before that turn. */
  enforce(before: Checkpoint): Promise<Enforcement>;
  /** The protected files for which the index or HEAD holds a change by the agent. It survives a resume. */
  held(): Promise<string[]>;
  /** The protected files that are still as the agent left them, because they could not be put back. */
  unrestored(): Promise<string[]>;
}

export interface Enforcement extends Restoration {
  /** A command line that brings the agent's version back; null when nothing was restored. */
  recover: string | null;
  /** The state once the files are back: the turn's second snapshot. */
  after: Checkpoint;
}

export async function openProtection(snapshots: Snapshots, options: ProtectionOptions): Promise<Protection> {
  const { repository, store } = snapshots;
  const paths = await findProtected(snapshots, options);
  const isProtected = (path: RawPath) => paths.has(path);
  const heldChanges = openHeldChanges(snapshots, paths);
  const owed = new Unrestored(snapshots, isProtected);

  async function restore(before: Checkpoint): Promise<Enforcement> {
    const after = await takeCheckpoint(snapshots);
    const target = await owed.asItShouldBe(before.snapshot);
    const differences = paths.size === 0 ? [] : await diffTrees(store, target, after.snapshot);
    if (!differences.some(({ path }) => isProtected(path))) {
      owed.clear();
      return { restored: [], unrestored: [], recover: null, after };
    }
    const undone = new Undone(snapshots, randomUUID().slice(0, 8));
    const restoration = await restoreFiles(snapshots, target, isProtected, undone);
    const snapshot = await snapshots.take();
    if (restoration.unrestored.length > 0) owed.note(target, snapshot);
    else owed.clear();
    return { ...restoration, recover: undone.applyCommand, after: { ...after, snapshot } };
  }

  return {
    size: paths.size,
    async enforce(before) {
      const enforcement = await restore(before);
      await heldChanges.noteTurn(before.position, enforcement.after.position);
      return enforcement;
    },
    unrestored: async () => (await owed.list()).map((path) => inProject(repository, path)),
    held: async () => (await heldChanges.list()).map((path) => inProject(repository, path)),
  };
}

async function findProtected({ repository, store }: Snapshots, options: ProtectionOptions): Promise<Set<RawPath>> {
  const scripts = options.files.flatMap((file) => locate(repository.root, file));
  if (options.globs.length === 0 && scripts.length === 0) return new Set();
  const matches = matchGlobs(options.globs);
  const loopPaths = locate(repository.root, options.loopFile);
  return new Set(
    [...(await listTree(store, options.baseline)).keys()]
      .filter((path) => scripts.includes(path) || matches(inProject(repository, path)))
      .filter((path) => !loopPaths.includes(path)),
  );
}
