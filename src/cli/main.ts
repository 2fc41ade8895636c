#!/usr/bin/env node
import { CommanderError } from "commander";
import { messageOf, UserError } from "../text/user-error.js";
import { createContext } from "./context.js";
import { createProgram } from "./program.js";

const NO_RUN = 2;

const context = createContext(process);
try {
  await createProgram(context).parseAsync();
  process.exitCode = context.exitCode;
} catch (error) {
  // Commander has printed its own message or the help by now.
  if (!(error instanceof CommanderError)) context.printError(messageOf(error));
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : NO_RUN;
  else process.exitCode = error instanceof UserError ? NO_RUN : 1;
}
