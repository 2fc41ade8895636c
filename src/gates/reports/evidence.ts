import type { Program } from "../../process/program.js";
import type { SourceTree } from "../../workspace/source-tree.js";
import type { CheckOptions, CheckResult } from "../check-runner.js";
import type { GateTools, LineVerdicts } from "../findings.js";

export const MAX_REPORT_BYTES = 200 * 1024 * 1024;

/** A source of line verdicts: set up before a gate's command starts, and read once it has ended. */
export interface Evidence {
  /** What the command has to be run with. */
  options?: Pick<CheckOptions, "env" | "onStdout" | "onStderr">;
  /** Takes the evidence from an earlier run of the same command, if that run left any. */
  adopt?(ran: CheckResult["ran"]): boolean;
  /** Throws, with the cause as its message, when the evidence is missing or broken. */
  read(commandFailed: boolean): Promise<LineVerdicts | "all failed">;
  dispose?(): Promise<void>;
}

export interface Setting extends GateTools {
  tree: SourceTree;
  /** The program that gives the evidence. */
  program: Program;
}
