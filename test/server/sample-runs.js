// Journals for the tests and the benchmark of the server, the export and the pages.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const START = Date.parse("2030-01-30T22:00:00Z");
const TITLES = ["Create a task", "List and filter tasks", "Due dates and reminders", "Share a list", "Export as CSV"];

/** Each `[eventType, payload]` as an event, `stepMs` after the one before. */
export function stamp(sessionId, entries, { numbered = false, stepMs = 1000 } = {}) {
  return entries.map(([eventType, payload], index) => {
    const timestamp = new Date(START + index * stepMs).toISOString();
    return { timestamp, sessionId, eventType, payload, ...(numbered && { seq: index + 1 }) };
  });
}

/** @param owner the process that runs it; none for a run that was posted */
export function writeRun(home, events, owner) {
  const folder = join(home, "runs", events[0].sessionId);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "events.jsonl"), events.map((event) => `${JSON.stringify(event)}\n`).join(""));
  if (owner) writeFileSync(join(folder, "owner.json"), JSON.stringify(owner));
  return events[0].sessionId;
}

export const DEAD_OWNER = { pid: 1, startTime: "never" };

/** RalphMeter's worked example: 3,600 tokens at 100 lines, 4,400 at 180, and 14,400 at 180. */
export function workedExample(id = "worked", tags = { mode: "DEVELOP" }) {
  const stories = [
    ["US-001", 3600, 100, true],
    ["US-002", 800, 180, true],
    ["US-003", 10_000, 180, false],
  ];
  const work = stories.flatMap(([storyId, tokens, locCount, passes], index) => [
    ["iteration_start", { iterationNumber: index + 1, storyId }],
    ["tokens_in", { count: tokens * 0.75, model: "some-model" }],
    ["tokens_out", { count: tokens * 0.25, model: "some-model" }],
    [
      "compilation_result",
      passes ? { success: true } : { success: false, errors: [{ file: "a.ts", line: 7, message: "No such name" }] },
    ],
    ["test_result", { success: passes, totalTests: 4, passed: passes ? 4 : 1, failed: passes ? 0 : 3 }],
    ["iteration_end", { iterationNumber: index + 1, storyId, success: passes }],
    ["story_complete", { storyId, passes, locCount }],
  ]);
  return stamp(id, [
    ["session_start", { tags }],
    ...work,
    ["session_end", { success: false, reason: "Gave up on US-003" }],
  ]);
}

/** A night as ralph records it. Every text that must stay on its machine holds the word PRIVATE. */
export function night({
  id = "night",
  iterations = 24,
  tags = { mode: "DEVELOP", team: "platform" },
  ended = true,
} = {}) {
  const terms = {
    agents: [{ name: "claude", model: "sonnet", commandLine: "claude --append-system-prompt PRIVATE" }],
    limits: { iterations, usd: 2 * iterations, tokens: null, timeMs: null, until: null },
    hasGoal: true,
    gates: ["G1", "G2"],
    joulesPerToken: {},
    settings: { args: { focus: "PRIVATE" } },
  };
  const loop = { name: "build-tasks-api", file: "/srv/tasks/ralphs/build-tasks-api/RALPH.md" };
  const entries = [
    ["session_start", { ...terms, format: 1, tags, loop, project: "/srv/tasks" }],
    ["stories_listed", { stories: TITLES.map((title, index) => ({ id: `US-00${index + 1}`, title, passes: false })) }],
    ["feedback_added", { source: "operator", text: "PRIVATE note" }],
    ["loop_edited", { error: "RALPH.md:3: PRIVATE", bodyChanged: false, takenBy: 1, waiting: ["PRIVATE"] }],
    ["settings_changed", { ...terms, changes: ["PRIVATE"] }],
    ["warning", { message: "The hook said PRIVATE" }],
    ["wait_start", { reason: "usage_limit", until: null, message: "PRIVATE" }],
    ["wait_end", { skipped: false }],
  ];
  const storyAt = (number) => `US-00${Math.floor((4 * (number - 1)) / iterations) + 1}`;
  let loc = 0;
  for (let number = 1; number <= iterations; number++) {
    const trouble = { 5: "restored", 9: "reverted", 15: "failed" }[number % 24];
    if (trouble === undefined || trouble === "restored") loc += 30 + ((number * 37) % 60);
    if (number === 1 || number === Math.ceil(iterations * 0.55) + 1)
      entries.push(["revision_start", { revision: number === 1 ? 1 : 2 }]);
    entries.push(...iterationEntries(number, storyAt(number), loc, trouble));
    if (storyAt(number + 1) !== storyAt(number))
      entries.push(["story_complete", { storyId: storyAt(number), passes: true }]);
  }
  const end = {
    success: false,
    reason: "max_iterations",
    message: `The limit of ${iterations} iterations is reached.`,
  };
  entries.push(["goal_checked", { unmet: ["1 story is open"] }], ...(ended ? [["session_end", end]] : []));
  return stamp(id, entries, { numbered: true, stepMs: 31_000 });
}

function iterationEntries(number, storyId, loc, trouble) {
  const size = (trouble === "reverted" ? 4 : 1) * (10 + ((number * 7) % 9));
  const model = number % 6 === 0 ? "claude-opus-4-5" : "claude-sonnet-4-5";
  const counts = { input: size * 310, output: size * 520, cacheRead: size * 4100, cacheWrite: size * 900 };
  const usage = { models: [{ ...counts, model, costUsd: size * 0.0134 }], estimated: false, partial: false };
  const vloc = Math.round(loc * 0.84);
  const gate = (name, passed) => {
    const lines = { scope: "gained", checked: loc, passed, threshold: name === "G2" ? 0.8 : null };
    const result = { name, required: true, passed: true, inconclusive: false, cause: null };
    return ["gate_result", { ...result, lines, failedLines: [], durationMs: 900 }];
  };
  const measurement = {
    snapshot: "b",
    codebase: { loc: loc + 2400, vloc: vloc + 1500, poeLoc: 0.31 },
    gained: { loc, vloc, poeLoc: 0.16 },
    ...{ written: loc, newlyVerified: 0, removed: 12, testLoc: 640 },
    unverified: ["src/routes/share.ts", "src/reminders/schedule.ts", "src/store.ts"].map((file, index) => {
      return { file, lines: 90 - 30 * index, gate: "G2" };
    }),
  };
  const undoCommand = `ralph diff night --rejected ${number} | git apply`;
  const message = trouble === "failed" ? "PRIVATE stderr" : null;
  const outcome = trouble === "failed" || trouble === "reverted" ? trouble : "succeeded";
  return [
    ["iteration_start", { iterationNumber: number, storyId }],
    ["turn_start", { turn: number, iterationNumber: number, agentIndex: 0, agent: "claude", model, snapshot: "a" }],
    [
      "turn_end",
      { turn: number, outcome: message ? "failed" : "succeeded", usage, signalGiven: false, message, resetsAt: null },
    ],
    ["tokens_in", { count: size * 5310, model, turn: number }],
    ["tokens_out", { count: counts.output, model, turn: number }],
    ...(trouble === "restored" ? [["files_restored", { files: ["test/tasks.test.ts"], total: 1, undoCommand }]] : []),
    ["work_recorded", { turn: number, snapshot: "b", filesChanged: 1 + (number % 5), progressed: true }],
    gate("G1", loc),
    gate("G2", vloc),
    ...(trouble === "reverted" ? [["iteration_reverted", { gates: ["G2"], undoCommand }]] : []),
    ["measurement", measurement],
    [
      "iteration_end",
      { iterationNumber: number, storyId, success: outcome === "succeeded", outcome, ...(message && { message }) },
    ],
  ];
}

/** A run outside git, by an agent that reports nothing, which failed. */
export function unknownRun(id = "unknown") {
  const usage = { models: [], estimated: false, partial: true };
  const entries = [
    ["session_start", { format: 1, loop: { name: "tidy", file: "/srv/notes/RALPH.md" }, project: "/srv/notes" }],
    ["iteration_start", { iterationNumber: 1, storyId: "" }],
    ["turn_start", { turn: 1, iterationNumber: 1, agentIndex: 0, agent: "my-agent", model: null, snapshot: null }],
    ["turn_end", { turn: 1, outcome: "fatal", usage, signalGiven: false, message: "PRIVATE", resetsAt: null }],
    ["iteration_end", { iterationNumber: 1, storyId: "", success: false, message: "PRIVATE" }],
    ["session_end", { success: false, reason: "failed", message: "my-agent cannot work: PRIVATE" }],
  ];
  return stamp(id, entries, { numbered: true });
}
