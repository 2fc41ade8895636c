import { createInterface } from "node:readline";
import { UserError } from "../text/user-error.js";
import type { Context } from "./context.js";

export function canAsk(context: Context): boolean {
  return Boolean(context.stdout.isTTY && context.stdin.isTTY);
}

/** One line from the terminal. Its own line editing is left on, so Ctrl+C ends ralph as it would any program. */
export async function ask(context: Context, question: string): Promise<string> {
  const lines = createInterface({ input: context.stdin, terminal: false });
  context.write(`${question} `);
  try {
    for await (const line of lines) return line.trim();
  } finally {
    lines.close();
  }
  context.write("\n");
  throw new UserError("No answer was given, so nothing was done.");
}
