import { createInterface, emitKeypressEvents, type Key } from "node:readline";
import { PassThrough } from "node:stream";
import type { Input } from "./state/view.js";

/** How long a lone Esc may be the start of an arrow key. Node's default of half a second feels stuck. */
const ESCAPE_TIMEOUT_MS = 40;

/** Gives a function that turns the bytes from a terminal into keys and pastes. */
export function createKeyDecoder(onInput: (input: Input) => void): (bytes: Buffer | string) => void {
  const stream = new PassThrough();
  emitKeypressEvents(stream, createInterface({ input: new PassThrough(), escapeCodeTimeout: ESCAPE_TIMEOUT_MS }));

  let pasted: string | null = null;
  stream.on("keypress", (text: string | undefined, { name = "", ctrl, meta, sequence = "" }: Key) => {
    if (sequence === "\x1b[200~") {
      pasted = "";
    } else if (sequence === "\x1b[201~") {
      onInput({ type: "paste", text: pasted ?? "" });
      pasted = null;
    } else if (pasted !== null) {
      pasted += sequence;
    } else if (text !== undefined && /^\P{Cc}+$/u.test(text)) {
      onInput({ type: "key", name: text, text });
    } else if (!meta || name === "escape") {
      onInput({ type: "key", name: ctrl ? `ctrl+${name}` : name, text: "" });
    }
  });
  return (bytes) => stream.write(bytes);
}
