import * as z from "zod";
import { payloadSchemas } from "../../meter/events.js";
import { billingSchema, iterationOutcomeSchema, limitsSchema, measurementSchema } from "../../meter/payloads.js";
import type { Report } from "../../meter/report-shape.js";

const number = z.number();
const flag = z.boolean();
const text = z.string();
const figure = number.nullable();
const name = text.nullable();

const spend = z.object({
  tokens: z.object({
    input: number,
    output: number,
    cacheRead: number,
    cacheWrite: number,
    total: number,
    estimated: flag,
    partial: flag,
  }),
  costUsd: figure,
  costPartial: flag,
});

const perLine = { loc: figure, vloc: figure, ralph: figure, tokensPerLoc: figure };
const scope = z.object({
  ...perLine,
  verificationRate: figure,
  vlocPerMinute: figure,
  poeLoc: figure,
  usdPerVloc: figure,
});

const iteration = spend.extend({
  number,
  outcome: iterationOutcomeSchema.nullable(),
  message: name,
  agent: name,
  model: name,
  story: name,
  revision: figure,
  startedAt: text,
  durationMs: number,
  cumulativeTokens: number,
  ...perLine,
  spike: flag,
  filesChanged: figure,
  restored: z.array(payloadSchemas.files_restored),
  reverted: payloadSchemas.iteration_reverted.nullable(),
});

/** `Report`, for a reader that cannot trust its file. The compiler keeps the two alike. */
export const reportSchema = spend.extend({
  id: text,
  loop: name,
  project: name,
  worktree: z.object({ path: text, branch: text, origin: text }).nullable(),
  resultFile: text.optional(),
  tags: z.record(text, text),
  agent: name,
  status: z.enum(["running", "paused", "ended", "crashed"]),
  stopReason: name,
  message: name,
  success: flag.nullable(),
  hasGoal: flag,
  resumeAt: name,
  startedAt: text,
  endedAt: name,
  durationMs: number,
  waitedMs: number,
  iterationCount: number,
  eventCount: number,
  billing: billingSchema.nullable(),
  joules: number,
  gained: scope,
  codebase: scope,
  limits: limitsSchema.nullable(),
  unmet: z.array(text).nullable(),
  lines: measurementSchema.pick({ written: true, newlyVerified: true, removed: true, testLoc: true }).nullable(),
  unverified: measurementSchema.shape.unverified,
  gates: z.array(payloadSchemas.gate_result),
  iterations: z.array(iteration),
  stories: z.array(spend.extend({ id: text, title: name, passes: flag, iterations: number, ...perLine, spike: flag })),
  revisions: z.array(spend.extend({ number, firstIteration: number, iterations: number, ...perLine })),
  agents: z.array(spend.extend({ agent: name, model: name, billing: billingSchema.nullable() })),
  warnings: z.array(text),
}) satisfies z.ZodType<Report>;
