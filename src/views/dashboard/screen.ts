import { stripEscapes } from "../../text/control-codes.js";
import { textWidth, UNUSUAL_TEXT } from "./drawing/line.js";
import type { Size } from "./drawing/lines.js";
import { createKeyDecoder } from "./keyboard.js";
import type { Input } from "./state/view.js";

// The alternate screen, no cursor, marked pastes, and no wrapping: a row that the terminal finds wider than we do
// must not spill into the next.
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?2004h\x1b[?7l";
const LEAVE = "\x1b[0m\x1b[?7h\x1b[?2004l\x1b[?25h\x1b[?1049l";
const [BEGIN_UPDATE, END_UPDATE] = ["\x1b[?2026h", "\x1b[?2026l"];
// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with one
const COLOURS = /\x1b\[3\dm/g;

export interface ScreenOptions {
  stdin: NodeJS.ReadStream;
  stdout: NodeJS.WriteStream;
  hasColour: boolean;
  onInput(input: Input): void;
  /** What was painted is no longer there, or no longer fits. */
  onStale(): void;
  /** The terminal was closed. */
  onGone(): void;
}

/**
 * The terminal, while the dashboard has it. Ink lays the frames out, but does not paint them: its painter clears the
 * scrollback when a frame fills the terminal, and draws nothing where CI is set.
 */
export class Screen {
  #isHeld = false;
  #isGone = false;
  #painted: string[] = [];
  readonly #decode: (bytes: Buffer | string) => void;

  constructor(private readonly options: ScreenOptions) {
    this.#decode = createKeyDecoder(options.onInput);
    // These stay for good, as the error from a last write comes after it.
    options.stdout.on("error", this.#lose);
    options.stdin.on("error", this.#lose);
  }

  get isHeld(): boolean {
    return this.#isHeld;
  }

  get size(): Size {
    return { width: this.options.stdout.columns || 80, height: this.options.stdout.rows || 24 };
  }

  take(): void {
    if (this.#isHeld || this.#isGone) return;
    this.#isHeld = true;
    const { stdin, stdout } = this.options;
    process.on("exit", this.release).on("SIGCONT", this.#retake);
    stdout.on("resize", this.refresh);
    if (stdin.isTTY) stdin.on("data", this.#decode).on("end", this.#lose).resume().setRawMode(true);
    this.#write(ENTER);
    this.refresh();
  }

  readonly release = (): void => {
    if (!this.#isHeld) return;
    this.#isHeld = false;
    const { stdin, stdout } = this.options;
    process.off("exit", this.release).off("SIGCONT", this.#retake);
    stdout.off("resize", this.refresh);
    this.#write(LEAVE);
    if (stdin.isTTY) stdin.off("data", this.#decode).off("end", this.#lose).pause().setRawMode(false);
  };

  readonly refresh = (): void => {
    this.#painted = [];
    this.options.onStale();
  };

  /** Writes only the rows that changed, all in one go, so that nothing flickers. */
  paint(rows: string[]): void {
    // Frames for a terminal that has stopped reading would pile up in memory. The next one makes up for them.
    if (this.options.stdout.writableNeedDrain) return;
    const changes = rows.map((row, index) => {
      if (row === this.#painted[index]) return "";
      return `\x1b[${index + 1};1H\x1b[K${keepColumns(this.options.hasColour ? row : row.replace(COLOURS, ""))}`;
    });
    this.#painted = rows;
    if (changes.some((change) => change !== "")) this.#write(`${BEGIN_UPDATE}${changes.join("")}${END_UPDATE}`);
  }

  /** A shell resets the terminal when its job is stopped from outside. */
  readonly #retake = (): void => {
    this.release();
    this.take();
  };

  readonly #lose = (): void => {
    if (this.#isGone) return;
    this.#isGone = true;
    this.release();
    this.options.onGone();
  };

  #write(text: string): void {
    if (!this.options.stdout.destroyed) this.options.stdout.write(text);
  }
}

/** Terminals disagree on the width of emoji and of some scripts, so after these the cursor is put where it belongs. */
function keepColumns(row: string): string {
  let column = 1;
  let measured = 0;
  return row.replace(UNUSUAL_TEXT, (text: string, at: number) => {
    column += textWidth(stripEscapes(row.slice(measured, at + text.length)));
    measured = at + text.length;
    return `${text}\x1b[${column}G`;
  });
}
