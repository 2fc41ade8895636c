import stringWidth from "string-width";
import { oneLine } from "../../../text/control-codes.js";

// Only the terminal's own palette is used, so its theme decides what reads well on its background.
const TONES = {
  strong: [1, 22],
  faint: [2, 22],
  estimate: [3, 23],
  chosen: [7, 27],
  bad: [31, 39],
  good: [32, 39],
  caution: [33, 39],
  accent: [36, 39],
} as const;

export type Tone = keyof typeof TONES;

export interface Span {
  text: string;
  tone?: Tone;
}

/** One row of the screen. Its text holds no control codes: what comes from outside goes through `safe`. */
export type Line = Span[];

export const span = (text: string, tone?: Tone): Span => ({ text, tone });
export const faint = (text: string): Span => span(text, "faint");
export const gap = (width: number): Span => span(" ".repeat(Math.max(width, 0)));

const LONGEST_SAFE_TEXT = 1000;

/** Text from an agent, a file or a user. */
export const safe = (text: string, tone?: Tone): Span => span(oneLine(text, LONGEST_SAFE_TEXT), tone);

// Measuring graphemes is slow, and nearly all text is Latin or the dashboard's own glyphs.
export const UNUSUAL_TEXT = /[^\0-~·…←-↓≥─-▟▲▸○●✎✓✗›]+/g;
const segmenter = new Intl.Segmenter();

export function textWidth(text: string): number {
  return isUsual(text) ? text.length : stringWidth(text);
}

export function lineWidth(line: Line): number {
  return line.reduce((width, { text }) => width + textWidth(text), 0);
}

/** Ends a line that is too long with an ellipsis. */
export function cut(line: Line, width: number): Line {
  if (lineWidth(line) <= width) return line;
  const kept: Line = [];
  let room = width;
  for (const { text, tone } of line) {
    if (room <= 0) break;
    if (textWidth(text) >= room) return [...kept, span(`${startOf(text, room - 1)}…`, tone)];
    kept.push(span(text, tone));
    room -= textWidth(text);
  }
  return kept;
}

// cli-truncate comes out a cell too wide when the cut falls inside a wide character.
function startOf(text: string, width: number): string {
  if (isUsual(text)) return text.slice(0, width);
  let used = 0;
  for (const { segment, index } of segmenter.segment(text)) {
    used += textWidth(segment);
    if (used > width) return text.slice(0, index);
  }
  return text;
}

export function padEnd(line: Line, width: number): Line {
  const kept = cut(line, width);
  return [...kept, gap(width - lineWidth(kept))];
}

export function padStart(line: Line, width: number): Line {
  return [gap(width - lineWidth(line)), ...line];
}

/** Two parts at the two ends of a row. Where room is short, the left one is cut. */
export function spread(left: Line, right: Line, width: number): Line {
  return right.length === 0 ? left : [...padEnd(left, width - lineWidth(right) - 2), gap(2), ...right];
}

/** The parts that are not empty, with a separator between them. */
export function join(parts: Line[], separator = faint(" · ")): Line {
  return parts.filter((part) => part.length > 0).flatMap((part, index) => (index === 0 ? part : [separator, ...part]));
}

/** Untrusted details in faint print, without those that are missing. */
export function aside(...texts: (string | null | undefined | false)[]): Line {
  return join(texts.map((text) => (text ? [safe(text, "faint")] : [])));
}

/** As many whole parts, from the first on, as fit in a row. */
export function joinFitting(parts: Line[], width: number, separator?: Span): Line {
  const line = join(parts, separator);
  return lineWidth(line) <= width || parts.length <= 1 ? line : joinFitting(parts.slice(0, -1), width, separator);
}

/** A title on a rule, with a remark at the right end if there is room for one. */
export function heading(title: Line, width: number, remark: Line = []): Line {
  const room = width - lineWidth(title) - 1;
  const end = remark.length > 0 && lineWidth(remark) + 2 <= room ? [gap(1), ...remark] : [];
  return room <= 0 ? title : [...title, gap(1), faint("─".repeat(room - lineWidth(end))), ...end];
}

export function toAnsi(line: Line): string {
  return line
    .map(({ text, tone }) => (tone ? `\x1b[${TONES[tone][0]}m${visible(text)}\x1b[${TONES[tone][1]}m` : visible(text)))
    .join("");
}

// Ink counts a cell for a character that has no width, which would pull the rest of its row to the left.
function visible(text: string): string {
  if (isUsual(text)) return text;
  return Array.from(segmenter.segment(text), ({ segment }) => (textWidth(segment) > 0 ? segment : "")).join("");
}

function isUsual(text: string): boolean {
  return text.search(UNUSUAL_TEXT) === -1;
}
