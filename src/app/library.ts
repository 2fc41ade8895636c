/** The package's main entry. All that is exported here is public, and docs/library.md describes it. */

export type { Gate, GateContext, GateVerdict, LineFailure } from "../gates/gate.js";
export { type DiscoveredDoc, type DiscoveryOptions, discoverDocs } from "../loop/dialects/poe-discovery.js";
export { type PlanFrontmatter, parseFrontmatter, writeFrontmatter } from "../loop/dialects/poe-frontmatter.js";
export type { EventType, RunEvent } from "../meter/events.js";
export type { Report } from "../meter/report-shape.js";
export { createRalphHooks, type RalphHooks, type RalphHooksOptions } from "../server/hooks-client.js";
export { UserError } from "../text/user-error.js";
export type { AgentRunInput, AgentRunResult, RalphRunOptions, RalphRunResult } from "./library/contract.js";
export { createMeter, type Meter, parseEvent } from "./library/meter.js";
export { runRalph } from "./library/run-ralph.js";
