import { LineSplitter } from "../text/line-splitter.js";
import { FileTail } from "./file-tail.js";

const MAX_LINE_BYTES = 16 * 1024 * 1024;

/** Reads the records of a JSON Lines file as they are added. A line that does not parse was torn, and is skipped. */
export class JsonLinesReader<Entry> {
  readonly #tail: FileTail;
  readonly #entries: Entry[] = [];
  readonly #splitter = new LineSplitter(MAX_LINE_BYTES, { onLine: (line) => this.#parse(line) });

  constructor(
    path: string,
    private readonly isEntry: (value: Partial<Entry>) => boolean,
    offset = 0,
  ) {
    this.#tail = new FileTail(path, offset);
  }

  /** The records added since the last call. `toTheEnd` also takes a last line that has no line feed. */
  *read({ toTheEnd = false } = {}): Generator<Entry> {
    for (const chunk of this.#tail.chunks()) {
      this.#splitter.write(chunk);
      yield* this.#entries.splice(0);
    }
    if (toTheEnd) this.#splitter.end();
    yield* this.#entries.splice(0);
  }

  #parse(line: string): void {
    try {
      const value = JSON.parse(line);
      if (this.isEntry(value)) this.#entries.push(value);
    } catch {}
  }
}
