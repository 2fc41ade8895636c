const LINE_FEED = 0x0a;

export interface LineHandlers {
  onLine(line: string): void;
  /** Called in place of `onLine` for a line over the limit, with its first bytes and its whole size. */
  onOverlongLine?(start: string, bytes: number): void;
}

/** Turns chunks of bytes into lines in bounded memory. A character may be split between chunks. */
export class LineSplitter {
  #pieces: Buffer[] = [];
  #bytes = 0;

  constructor(
    private readonly maxLineBytes: number,
    private readonly handlers: LineHandlers,
  ) {}

  write(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end !== -1; end = chunk.indexOf(LINE_FEED, start)) {
      this.#keep(chunk.subarray(start, end));
      this.#flush();
      start = this.#passWholeLines(chunk, end + 1);
    }
    if (start < chunk.length) this.#keep(chunk.subarray(start));
  }

  /** Passes on a last line that has no line feed. */
  end(): void {
    if (this.#bytes > 0) this.#flush();
  }

  /** Decodes many lines in one go, which is far quicker, if none can be too long. Returns where the rest starts. */
  #passWholeLines(chunk: Buffer, start: number): number {
    const end = chunk.lastIndexOf(LINE_FEED);
    if (end < start || end - start > this.maxLineBytes) return start;
    for (const line of chunk.toString("utf8", start, end).split("\n")) this.handlers.onLine(line);
    return end + 1;
  }

  #keep(piece: Buffer): void {
    const room = this.maxLineBytes - this.#bytes;
    if (room > 0) this.#pieces.push(piece.subarray(0, room));
    this.#bytes += piece.length;
  }

  #flush(): void {
    const [first] = this.#pieces;
    const line = (first !== undefined && this.#pieces.length === 1 ? first : Buffer.concat(this.#pieces)).toString();
    const bytes = this.#bytes;
    this.#pieces = [];
    this.#bytes = 0;
    if (bytes > this.maxLineBytes) this.handlers.onOverlongLine?.(line, bytes);
    else this.handlers.onLine(line);
  }
}
