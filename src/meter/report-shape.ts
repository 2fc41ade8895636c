import type { Payload } from "./events.js";
import type { Billing, IterationOutcome, Limits, Measurement, WorktreeRecord } from "./payloads.js";
import type { GateRecord } from "./run-state.js";
import type { SpendFigures } from "./spend.js";

/** What `ralph runs --json` lists. Null always means unknown or not applicable, and never stands for 0. */
export interface RunBrief extends SpendFigures {
  id: string;
  /** Null for a loop that only posts its events. */
  loop: string | null;
  project: string | null;
  /** The copy of a file that the agent worked on, if it did not work in the project. */
  resultFile?: string;
  worktree: WorktreeRecord | null;
  tags: Record<string, string>;
  /** `agent` or `agent:model`, for each agent of the run. */
  agent: string | null;

  status: "running" | "paused" | "ended" | "crashed";
  /** One of the `StopReason`s or `crashed`; null while it runs. A posted run may give a reason of its own. */
  stopReason: string | null;
  /** Why it ended, for people. */
  message: string | null;
  success: boolean | null;
  hasGoal: boolean;
  /** When the usage limit that ended it resets. */
  resumeAt: string | null;

  startedAt: string;
  endedAt: string | null;
  durationMs: number;
  waitedMs: number;
  iterationCount: number;
  eventCount: number;

  /** Some of the cost is what the API would have charged, and was paid for by a subscription. */
  billing: Billing | null;
  joules: number;
  gained: ScopeFigures;
  codebase: ScopeFigures;
}

export interface ScopeFigures {
  loc: number | null;
  vloc: number | null;
  ralph: number | null;
  tokensPerLoc: number | null;
  verificationRate: number | null;
  vlocPerMinute: number | null;
  poeLoc: number | null;
  usdPerVloc: number | null;
}

/** What `ralph report --json` prints. */
export interface Report extends RunBrief {
  limits: Limits | null;
  /** What kept the run from being done at its last check, in words. Null when its latest work was not checked. */
  unmet: string[] | null;
  /** Null where ralph took no snapshots. */
  lines: Pick<Measurement, "written" | "newlyVerified" | "removed" | "testLoc"> | null;
  unverified: Measurement["unverified"];
  gates: GateRecord[];
  iterations: IterationReport[];
  stories: StoryReport[];
  revisions: RevisionReport[];
  agents: AgentReport[];
  warnings: string[];
}

/** The run's cumulative figures over `gained` at some moment. */
export interface TrendFigures {
  cumulativeTokens: number;
  loc: number | null;
  vloc: number | null;
  ralph: number | null;
  tokensPerLoc: number | null;
  /** The figure rose by over 20% since the point before. */
  spike: boolean;
}

export interface IterationReport extends SpendFigures, TrendFigures {
  number: number;
  /** Null while it runs. */
  outcome: IterationOutcome | null;
  message: string | null;
  agent: string | null;
  model: string | null;
  story: string | null;
  revision: number | null;
  startedAt: string;
  durationMs: number;
  filesChanged: number | null;
  restored: Payload<"files_restored">[];
  reverted: Payload<"iteration_reverted"> | null;
}

export interface StoryReport extends SpendFigures, Omit<TrendFigures, "cumulativeTokens"> {
  id: string;
  title: string | null;
  passes: boolean;
  iterations: number;
}

/** Its figures are its own tokens over the lines gained under it. */
export interface RevisionReport extends SpendFigures, Omit<TrendFigures, "cumulativeTokens" | "spike"> {
  number: number;
  firstIteration: number;
  iterations: number;
}

export interface AgentReport extends SpendFigures {
  agent: string | null;
  model: string | null;
  billing: Billing | null;
}
