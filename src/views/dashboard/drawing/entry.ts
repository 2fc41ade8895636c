import wrapAnsi from "wrap-ansi";
import { stripControlCodes } from "../../../text/control-codes.js";
import { gap, heading, type Line, lineWidth, span, type Tone, textWidth } from "./line.js";

/** One item of a text that scrolls. How many rows it takes depends on the width. */
export type Entry =
  | { kind: "prose"; lead: Line; text: string; tone?: Tone }
  | { kind: "row"; line: Line }
  | { kind: "rule"; title: Line };

export const BLANK: Entry = { kind: "row", line: [] };

// A longer line becomes several entries, so that only the part in view is ever wrapped.
const PIECE = /.{1,2000}/gsu;
const TAB = "    ";

const wrapped = new WeakMap<Entry, { width: number; rows: Line[] }>();

/** Untrusted text of any length. Rows after the first are indented to clear `lead`. */
export function prose(text: string, toneOf: (line: string) => Tone | undefined = () => undefined, lead: Line = []) {
  const indent = [gap(lineWidth(lead))];
  return stripControlCodes(text)
    .replaceAll("\t", TAB)
    .trimEnd()
    .split("\n")
    .flatMap((line) => (line.match(PIECE) ?? [""]).map((piece) => ({ text: piece, tone: toneOf(line) })))
    .map((piece, index): Entry => ({ kind: "prose", lead: index === 0 ? lead : indent, ...piece }));
}

export function rowsOf(entry: Entry, width: number): Line[] {
  if (entry.kind === "row") return [entry.line];
  if (entry.kind === "rule") return [heading(entry.title, width)];
  const known = wrapped.get(entry);
  if (known?.width === width) return known.rows;

  const leadWidth = lineWidth(entry.lead);
  const rows = wrap(entry.text, Math.max(width - leadWidth, 2)).map((text, index) => [
    ...(index === 0 ? entry.lead : [gap(leadWidth)]),
    span(text, entry.tone),
  ]);
  wrapped.set(entry, { width, rows });
  return rows;
}

function wrap(text: string, width: number): string[] {
  if (textWidth(text) <= width) return [text];
  const words = text.trimStart();
  const indent = " ".repeat(Math.min(text.length - words.length, Math.floor(width / 2)));
  const rows = wrapAnsi(words, width - indent.length, { hard: true }).split("\n");
  return rows.map((row) => indent + row);
}
