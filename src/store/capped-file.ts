import { closeSync, fstatSync, openSync, writeFileSync } from "node:fs";
import { PRIVATE_FILE } from "./private-files.js";

const MAX_LOG_BYTES = 50 * 1024 * 1024;

/** A log that stops growing at the cap, with a last line that says so. It is created by the first write. */
export class CappedFile {
  #descriptor: number | undefined;
  #bytes = 0;

  constructor(
    private readonly path: string,
    private readonly capNotice: string,
  ) {}

  get isFull(): boolean {
    return this.#bytes >= MAX_LOG_BYTES;
  }

  write(data: Buffer): void {
    if (this.#descriptor === undefined) {
      this.#descriptor = openSync(this.path, "a", PRIVATE_FILE);
      this.#bytes = fstatSync(this.#descriptor).size;
    }
    if (this.isFull) return;
    const notice = `\n${this.capNotice}\n`;
    const room = Math.max(MAX_LOG_BYTES - Buffer.byteLength(notice) - this.#bytes, 0);
    writeFileSync(this.#descriptor, data.subarray(0, room));
    this.#bytes += data.length;
    if (data.length <= room) return;
    writeFileSync(this.#descriptor, notice);
    this.#bytes = MAX_LOG_BYTES;
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
