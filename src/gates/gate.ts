/** A gate written in code. It runs at the baseline and after every iteration, after the gates of RALPH.md. */
export interface Gate {
  name: string;
  /** A run is not done while a required gate fails. True by default. */
  required?: boolean;
  /** The share of lines that must pass, from 0 to 1. It needs `failedLines` in the verdict. */
  threshold?: number;
  /** The lines that the share is taken over: all of them (the default), or the run's own work. */
  scope?: "codebase" | "gained";
  /** Ten minutes by default. */
  timeoutMs?: number;
  /** If it throws, or has not answered in time, the gate fails with that cause and the run goes on. */
  check(context: GateContext): GateVerdict | Promise<GateVerdict>;
}

export interface GateContext {
  /** The absolute path of the project. */
  project: string;
  /** The source files that are counted, relative to the project. Outside git none are. */
  files: readonly string[];
  /** Aborted when the time is up or the run is stopped. */
  signal: AbortSignal;
  /** Runs a command line as RALPH.md would. It is ended with the gate. `output` is stdout, then stderr. */
  run(commandLine: string): Promise<{ exitCode: number | null; output: string }>;
}

export interface GateVerdict {
  passed: boolean;
  /** What is wrong and what to do about it. The agent reads it when the gate fails. */
  message?: string;
  /** Given, even empty, it makes the gate judge lines: these are not verified, and the others pass. */
  failedLines?: readonly LineFailure[];
}

export interface LineFailure {
  /** Absolute, or relative to the project. */
  file: string;
  /** From 1. */
  line: number;
  message?: string;
}
