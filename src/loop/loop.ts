import type { EventType } from "../meter/events.js";
import type { JoulesPerToken, Scope } from "../meter/payloads.js";

/** A loop, whatever kind of file it came from. It is plain data, so a run can record it and resume from the record. */
export interface Loop {
  name: string;
  /** The absolute path of the file that holds the prompt. */
  file: string;
  directory: string;
  description: string | null;
  /** The prompt, with its placeholders unfilled. */
  body: string;
  settings: Settings;

  // Habits of other runners, for which a RALPH.md has no keys.

  /** The agent when the flags, the file and `RALPH_AGENT` name none. */
  defaultAgent?: string;
  /** The run's progress is written to the file's `status`, if it has one. */
  writesStatus?: boolean;
  workspace?: Workspace;
  /** What is started for the agent that has this line. */
  exactAgent?: ExactAgent;
  /** A JSON Lines file that gets a line for each iteration in the workspace. */
  iterationLog?: string;
}

/** A folder in which the agent works on a copy of one file, and not in the project. Every path is absolute. */
export interface Workspace {
  directory: string;
  /** The directory that the run was started from. */
  origin: string;
  /** The user's files, which are only ever read. */
  input: string;
  baseline: string;
  /** Their copies in the workspace. */
  current: string;
  base: string;
  /** A second copy of the baseline, outside the workspace, from which `base` is restored. */
  original: string;
}

export interface ExactAgent {
  line: string;
  file: string;
  args: string[];
  env: Record<string, string>;
  model: string | null;
  /** If it does not, the prompt is its last argument. */
  readsStdin: boolean;
}

/** The frontmatter, with every default filled in and every duration in milliseconds. Null means no limit. */
export interface Settings {
  /** Command lines or presets as written, taken in turn. */
  agents: string[];
  model: string | null;
  commands: Command[];
  args: ArgDeclaration[];
  /** The value of each arg, given or default. */
  argValues: Record<string, string>;

  iterations: number | null;
  timeoutMs: number | null;
  /** Null leaves the choice to the kind of agent. */
  idleTimeoutMs: number | null;
  delayMs: number;
  budget: Budget;
  maxWaitMs: number;
  stall: { after: number; ignore: string[] } | null;
  /** With null, failures neither end the run nor slow it down. */
  maxFailures: number | null;
  stopOnError: boolean;

  verify: Check[];
  /** The goal is first checked after an iteration, so there always is one. */
  skipsFirstVerify?: boolean;
  completionSignal: string;
  stopOnCompletionSignal: boolean;
  /** The stories file, as written. */
  stories: string | null;
  gates: GateSettings[];
  protect: string[];
  onRegression: "keep" | "revert";
  setup: Check | null;

  tags: Record<string, string>;
  meter: MeterSettings;
  hooks: Hook[];
}

export interface Check {
  /** A command line as written, with its placeholders unfilled. */
  run: string;
  timeoutMs: number;
  /** Where it runs, if not where its line says. */
  cwd?: string;
  env?: Record<string, string>;
}

export interface Command extends Check {
  name: string;
  maxOutputBytes: number;
}

export interface Hook extends Check {
  event: EventType;
}

export interface ArgDeclaration {
  name: string;
  default: string | null;
  required: boolean;
  description: string | null;
}

export interface Budget {
  usd: number | null;
  tokens: number | null;
  timeMs: number | null;
  /** A time of day or a date and time, as written. */
  until: string | null;
}

/** `G1`, `G2` and `G3` have their own rules. Any other name is a custom gate. */
export interface GateSettings {
  name: string;
  run: string | null;
  timeoutMs: number;
  /** A report that `run` writes, relative to the directory that it runs in. */
  report: string | null;
  serve: string | null;
  url: string | null;
  required: boolean;
  skip: boolean;
  /** The share of lines that must pass, from 0 to 1. */
  threshold: number | null;
  scope: Scope;
}

export interface MeterSettings {
  include: string[];
  exclude: string[];
  /** By model name. */
  prices: Record<string, Rates>;
  joulesPerToken: Partial<JoulesPerToken>;
}

/** US dollars per million tokens. */
export interface Rates {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export interface Story {
  id: string;
  title: string;
  description: string;
  criteria: string[];
  priority: number;
  /** The file says that it passes. It counts only once the gates agree. */
  marked: boolean;
}
