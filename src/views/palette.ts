import { styleText } from "node:util";

export type Palette = Record<"bold" | "dim" | "good" | "bad" | "warn", (text: string) => string>;

/** Colour is for a terminal, unless `NO_COLOR` says otherwise. */
export function paletteFor(stream: { isTTY?: boolean }, { NO_COLOR, TERM }: NodeJS.ProcessEnv): Palette {
  const isColoured = stream.isTTY === true && !NO_COLOR && TERM !== "dumb";
  const style = (format: Parameters<typeof styleText>[0]) => (text: string) =>
    isColoured ? styleText(format, text, { validateStream: false }) : text;
  return { bold: style("bold"), dim: style("dim"), good: style("green"), bad: style("red"), warn: style("yellow") };
}
