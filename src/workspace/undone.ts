import { mkdirSync } from "node:fs";
import { open, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { quoteWords } from "../text/quote.js";
import { Note } from "./note.js";
import { storePath, TreeWriter } from "./object-store.js";
import type { Difference } from "./objects.js";
import { streamPatch } from "./patch.js";
import type { Snapshots } from "./snapshots.js";

/** Where work is saved before it is undone. Opened again by the same name, it adds to what it holds. */
export class Undone {
  /** Its files' path, without an extension. */
  readonly path: string;
  /** The snapshot that is being restored, with all that was replaced put back into it. */
  readonly #tree: Note<string | null>;

  constructor(
    private readonly snapshots: Snapshots,
    name: string,
  ) {
    this.path = join(snapshots.directory, "undone", name);
    mkdirSync(dirname(this.path), { recursive: true });
    this.#tree = new Note(`${this.path}.json`, null);
  }

  /** Works from any directory, and goes through the private store so that no filter changes the bytes. */
  get applyCommand(): string | null {
    if (this.#tree.value === null) return null;
    const { repository, directory } = this.snapshots;
    const place = ["-C", repository.root, `--git-dir=${storePath(directory)}`, "--work-tree=."];
    return quoteWords(["git", ...place, "apply", `${this.path}.patch`]);
  }

  /** Saves the newer side of each difference from the snapshot `from`. It is on disk when this resolves. */
  async save(from: string, differences: Iterable<Difference>): Promise<void> {
    const { store, directory, repository } = this.snapshots;
    const edits = new Map([...differences].map(({ path, after }) => [path, after]));
    const to = await new TreeWriter(store).finish(this.#tree.value ?? from, edits);
    const file = await open(`${this.path}.new`, "w", 0o600);
    try {
      for await (const chunk of streamPatch({ directory, from, to, environment: repository.environment })) {
        await file.appendFile(chunk);
      }
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(`${this.path}.new`, `${this.path}.patch`);
    this.#tree.set(to);
  }
}
