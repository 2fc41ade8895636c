import type { Agent } from "../agents/agent.js";
import type { Loop } from "../loop/loop.js";
import type { Terms } from "../meter/events.js";

/** A loop made ready to run. It changes only when the operator reloads the frontmatter. */
export interface Plan {
  loop: Loop;
  agents: Agent[];
  terms: Terms;
}

/** Where the loop comes from. The runner knows no more than this of files, dialects and flags. */
export interface LoopSource {
  /** The loop as its file now stands, with the run's flags and args applied. Throws a `UserError`. */
  read(): Loop;
  /** Throws a `UserError` if the loop cannot run here. */
  plan(loop: Loop, current: Plan): Plan;
}
