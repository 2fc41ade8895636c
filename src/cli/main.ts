import { CommanderError } from "commander";
import { isUserError, messageOf } from "../text/user-error.js";
import { type Context, createContext } from "./context.js";
import { createProgram } from "./program.js";

const NO_RUN = 2;

void runCommand(createContext(process)).then((exitCode) => {
  process.exitCode = exitCode;
});

async function runCommand(context: Context): Promise<number> {
  try {
    await createProgram(context).parseAsync();
    return context.exitCode;
  } catch (error) {
    // Commander has printed its own message or the help by now.
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : NO_RUN;
    context.printError(messageOf(error));
    return isUserError(error) ? NO_RUN : 1;
  }
}
