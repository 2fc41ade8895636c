import { findRun } from "../store/find-run.js";
import type { RunFolder } from "../store/run-folder.js";
import { UserError } from "../text/user-error.js";
import type { Context } from "./context.js";

/** Reads `[run] [iteration]`. A short number alone is an iteration of the latest run, and not the start of an id. */
export function pickIteration(
  context: Context,
  first?: string,
  second?: string,
): { folder: RunFolder; iteration: number | undefined } {
  const isIteration = second === undefined && /^\d{1,5}$/.test(first ?? "");
  const [name, number] = isIteration ? [undefined, first] : [first, second];
  if (number !== undefined && !/^\d+$/.test(number)) {
    throw new UserError(`"${number}" is not an iteration. Give its number, as \`ralph report\` lists it.`);
  }
  return {
    folder: findRun(context.store, name, context.cwd),
    iteration: number === undefined ? undefined : Number(number),
  };
}
