import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A private folder for one turn's files. Most agents need none, so it is made on first use. */
export class ScratchFolder {
  #path: string | null = null;

  readonly file = (name: string, content?: string): string => {
    this.#path ??= mkdtempSync(join(tmpdir(), "ralph-turn-"));
    const path = join(this.#path, name);
    if (content !== undefined) writeFileSync(path, content);
    return path;
  };

  remove(): void {
    if (this.#path !== null) rmSync(this.#path, { recursive: true, force: true });
  }
}
