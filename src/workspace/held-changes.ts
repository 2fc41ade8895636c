import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "./git.js";
import { Note } from "./note.js";
import { listTree } from "./objects.js";
import { type RawPath, toRecords } from "./paths.js";
import { indexCopyPath, type Position } from "./position.js";
import type { Snapshots } from "./snapshots.js";

/** A file's mode and id in the user's repository, or `ABSENT`. */
type Version = string;
type Versions = Map<RawPath, Version>;
/** Who first put each version of a protected file into the index or HEAD. */
type Authors = Record<Version, "agent" | "user">;

const ABSENT: Version = "absent";

export interface HeldChanges {
  /** Call it once the protected files are restored, when the work tree holds the user's version of each. */
  noteTurn(before: Position, after: Position): Promise<void>;
  list(): Promise<RawPath[]>;
}

/** Tells the agent's staged and committed changes to protected files from the user's own. */
export function openHeldChanges(snapshots: Snapshots, paths: ReadonlySet<RawPath>): HeldChanges {
  const note = new Note<[RawPath, Authors][]>(join(snapshots.directory, "protected-versions.json"), []);
  const authors = new Map(note.value);

  return {
    async noteTurn(before, after) {
      if (paths.size === 0 || (before.head === after.head && before.index?.digest === after.index?.digest)) return;
      const [earlier, later] = await Promise.all([readPlaces(snapshots, before), readPlaces(snapshots, after)]);
      const changed = [...paths].filter((path) => `${versionsOf(earlier, path)}` !== `${versionsOf(later, path)}`);
      if (changed.length === 0) return;

      const workTree = await readWorkTree(snapshots, changed, earlier[0]);
      for (const path of changed) {
        const known = { ...authors.get(path) };
        for (const version of versionsOf([...earlier, workTree], path)) known[version] ??= "user";
        for (const version of versionsOf(later, path)) known[version] ??= "agent";
        authors.set(path, known);
      }
      note.set([...authors]);
    },

    async list() {
      if (authors.size === 0) return [];
      const places = await readPlaces(snapshots, await snapshots.position());
      const agentVersions = (path: RawPath) =>
        versionsOf(places, path).filter((version) => authors.get(path)?.[version] === "agent");
      const suspects = [...authors.keys()].filter((path) => agentVersions(path).length > 0);
      if (suspects.length === 0) return [];
      // A user who has put the agent's version into the work tree has accepted it.
      const workTree = await readWorkTree(snapshots, suspects, places[0]);
      return suspects.filter((path) => agentVersions(path).some((version) => version !== versionOf(workTree, path)));
    },
  };
}

function versionOf(place: Versions, path: RawPath): Version {
  return place.get(path) ?? ABSENT;
}

function versionsOf(places: Versions[], path: RawPath): Version[] {
  return places.map((place) => versionOf(place, path));
}

/** The index, then HEAD. */
async function readPlaces({ repository, directory }: Snapshots, position: Position): Promise<[Versions, Versions]> {
  const [index, head] = await Promise.all([
    readIndex(repository.git.withVariables({ GIT_INDEX_FILE: indexCopyPath(directory, position) })),
    // A turn may have replaced the repository or pruned the commit, and then nothing is held there.
    position.head === null ? [] : listTree(repository.git, position.head).catch(() => []),
  ]);
  return [index, new Map([...head].map(([path, { mode, id }]) => [path, `${mode} ${id}`]))];
}

async function readIndex(git: Git): Promise<Versions> {
  const records = await git.records(["ls-files", "--stage", "-z"]);
  return new Map(
    records.map((record) => {
      const tab = record.indexOf("\t");
      return [record.slice(tab + 1), record.slice(0, record.lastIndexOf(" ", tab))];
    }),
  );
}

/** The versions that `git add` would give. Snapshots cannot tell, as they skip the user's filters and line endings. */
async function readWorkTree(snapshots: Snapshots, paths: RawPath[], index: Versions): Promise<Versions> {
  const scratch = join(snapshots.directory, `index-${randomUUID()}`);
  const git = snapshots.repository.git.withVariables({ GIT_INDEX_FILE: scratch });
  try {
    const entries = paths.filter((path) => index.has(path)).map((path) => `${index.get(path)}\t${path}`);
    await git.text(["update-index", "-z", "--index-info"], toRecords(entries));
    // It fails on a path that could not be restored, and then the index's versions stand in.
    await git.ask(["update-index", "--add", "--remove", "--info-only", "-z", "--stdin"], toRecords(paths));
    return await readIndex(git);
  } finally {
    rmSync(scratch, { force: true });
  }
}
