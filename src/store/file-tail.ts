import { closeSync, openSync, readSync } from "node:fs";
import { codeOf } from "../text/user-error.js";

const CHUNK_BYTES = 256 * 1024;

/** Reads a file that may still be growing, or may not be there yet. Each call goes on where the last one stopped. */
export class FileTail {
  constructor(
    private readonly path: string,
    private offset = 0,
  ) {}

  *chunks(): Generator<Buffer> {
    let descriptor: number;
    try {
      descriptor = openSync(this.path, "r");
    } catch (error) {
      if (codeOf(error) === "ENOENT") return;
      throw error;
    }
    try {
      for (;;) {
        const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
        const bytes = readSync(descriptor, buffer, 0, CHUNK_BYTES, this.offset);
        if (bytes === 0) return;
        this.offset += bytes;
        yield buffer.subarray(0, bytes);
      }
    } finally {
      closeSync(descriptor);
    }
  }
}
