import type { RunListener } from "../../meter/listener.js";
import { stripControlCodes } from "../../text/control-codes.js";
import { type LogOutput, PlainLog } from "../plain-log.js";

/** Shows the runs of a race as they go. Each is known by its label. */
export interface RaceView {
  /** The run's turn has come. */
  follow(label: string): RunListener;
  notStarted(label: string, why: string): void;
  close(): void;
}

/** Each run's plain log, with its label before every line. */
export function prefixedLogs(labels: readonly string[], { write, warn, palette }: LogOutput): RaceView {
  const width = Math.max(...labels.map(({ length }) => length));
  return {
    follow(label) {
      const prefix = `${palette.bold(stripControlCodes(`[${label}]`).padEnd(width + 2))} `;
      return new PlainLog({
        palette,
        write: (text) => write(text.replace(/[^\n]*\n/g, (line) => prefix + line)),
        warn: (message) => warn(`[${label}] ${message}`),
      });
    },
    notStarted() {},
    close() {},
  };
}
