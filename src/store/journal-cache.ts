import { readJson, writeJson } from "./private-files.js";

/** Raise it when a report's shape or a figure changes, and older caches are worked out again. */
const VERSION = 1;

interface Entry<Value> {
  version: number;
  journalBytes: number;
  value: Value;
}

/** Keeps what was worked out from a journal. Journals only grow, so it holds for as long as the size is the same. */
export class JournalCache<Value> {
  constructor(
    private readonly path: string,
    private readonly journalBytes: number,
  ) {}

  read(): Value | null {
    const entry = readJson<Entry<Value>>(this.path);
    return entry?.version === VERSION && entry.journalBytes === this.journalBytes ? entry.value : null;
  }

  write(value: Value): void {
    try {
      writeJson(this.path, { version: VERSION, journalBytes: this.journalBytes, value } satisfies Entry<Value>);
    } catch {
      // A store that is full or read-only can still be read.
    }
  }
}
