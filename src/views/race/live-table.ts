import cliTruncate from "cli-truncate";
import type { RunListener } from "../../meter/listener.js";
import { oneLine } from "../../text/control-codes.js";
import { describeActivity } from "../activity.js";
import { Pacer } from "../dashboard/pacer.js";
import { describeEvent } from "../event-lines.js";
import type { LogOutput } from "../plain-log.js";
import type { RaceView } from "./race-view.js";
import { drawRows, type Row } from "./rows.js";

const ERASE_BELOW = "\r\x1b[J";
const HIDE_CURSOR = "\x1b[?25l";
const SHOW_CURSOR = "\x1b[?25h";
const CTRL_C = 3;
const LONGEST_NOTE = 200;

export interface Terminal extends LogOutput {
  stdin: NodeJS.ReadStream;
  stdout: NodeJS.WriteStream;
  interrupt(): void;
}

/** A row for each run, redrawn in place below what the terminal already shows. Warnings scroll away above it. */
export class LiveTable implements RaceView {
  readonly #rows: Map<string, Row>;
  readonly #pacer = new Pacer(() => this.#paint());
  readonly #warned = new Set<string>();
  #isOpen = false;

  constructor(
    labels: readonly string[],
    private readonly terminal: Terminal,
  ) {
    this.#rows = new Map(labels.map((label) => [label, { label, state: null, note: "queued" }]));
  }

  follow(label: string): RunListener {
    this.#open();
    this.#update(label, { note: "preparing" });
    return {
      onEvent: (event, state) => {
        for (const { tone, text } of describeEvent(event, state)) if (tone === "warning") this.#warn(label, text);
        this.#update(label, event.eventType === "turn_start" ? { state, note: "" } : { state });
      },
      onActivity: (activity) => {
        const latest = describeActivity(activity).trimEnd().split("\n").at(-1) ?? "";
        this.#update(label, { note: oneLine(latest, LONGEST_NOTE) });
      },
    };
  }

  notStarted(label: string, why: string): void {
    this.#update(label, { note: `not started: ${why}` });
  }

  close(): void {
    this.#pacer.stop();
    if (!this.#isOpen) return;
    const { stdin, stdout, write } = this.terminal;
    stdout.off("resize", this.#onResize);
    stdin.off("data", this.#onKeys).setRawMode(false).pause();
    write(`${ERASE_BELOW}${SHOW_CURSOR}`);
  }

  /** Keys are read raw, since an echoed Enter would move the cursor away from the table. */
  #open(): void {
    if (this.#isOpen) return;
    this.#isOpen = true;
    const { stdin, stdout, write } = this.terminal;
    // A terminal that is closed fails every read, and the runs are still to be ended in order.
    stdin
      .on("error", () => {})
      .on("data", this.#onKeys)
      .setRawMode(true);
    stdout.on("resize", this.#onResize);
    write(HIDE_CURSOR);
  }

  readonly #onKeys = (bytes: Buffer) => {
    for (const byte of bytes) if (byte === CTRL_C) this.terminal.interrupt();
  };

  readonly #onResize = () => this.#pacer.now();

  #update(label: string, news: Partial<Row>): void {
    this.#rows.set(label, { ...(this.#rows.get(label) as Row), ...news });
    if (this.#isOpen) this.#pacer.soon();
  }

  /** What is wrong with the loop is wrong for every run, and is said once. */
  #warn(label: string, message: string): void {
    if (this.#warned.has(message)) return;
    this.#warned.add(message);
    this.terminal.write(ERASE_BELOW);
    this.terminal.warn(`[${label}] ${message}`);
  }

  /** The cursor rests on the table's first line, so a terminal that rewraps the others cannot make it lose its place. */
  #paint(): void {
    const { stdout, write, palette } = this.terminal;
    const size = { columns: stdout.columns || 80, rows: stdout.rows || 24 };
    const rows = [...this.#rows.values()];
    const isStopping = rows.some(({ state }) => state?.steering.stop?.signal);
    const hint = isStopping
      ? "Stopping after this iteration. Ctrl+C again stops now."
      : "Ctrl+C stops all. `ralph watch RUN` follows one.";
    const lines = [
      "",
      ...drawRows(rows, size, palette, Date.now()),
      palette.dim(cliTruncate(`  ${hint}`, size.columns)),
    ];
    write(`${lines.map((line) => `\r\x1b[2K${line}`).join("\n")}\x1b[J\r\x1b[${lines.length - 1}A`);
  }
}
