import type { JoulesPerToken, ModelUsage, TokenCounts, Usage } from "./payloads.js";

export const TOKEN_KINDS = ["input", "output", "cacheRead", "cacheWrite"] as const;

/** docs/figures.md derives these from Epoch AI's estimate for GPT-4o. */
const DEFAULT_JOULES_PER_TOKEN: JoulesPerToken = { input: 0.8, output: 2.1, cacheRead: 0.08, cacheWrite: 0.8 };

/** A sum of usage that remembers what it does not know. */
export interface Spend extends TokenCounts {
  /** The sum of the known costs; null while no part had one. */
  knownUsd: number | null;
  /** Some tokens have no price. */
  unpriced: boolean;
  estimated: boolean;
  /** Some tokens were not reported. */
  partial: boolean;
}

export interface Tokens extends TokenCounts {
  total: number;
  estimated: boolean;
  /** The counts are lower bounds. */
  partial: boolean;
}

/** Spend as reports give it. */
export interface SpendFigures {
  tokens: Tokens;
  costUsd: number | null;
  /** `costUsd` is a lower bound. */
  costPartial: boolean;
}

export const NO_SPEND: Spend = Object.freeze({
  ...{ input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
  ...{ knownUsd: null, unpriced: false, estimated: false, partial: false },
});

export const NO_USAGE: Usage = { models: [], estimated: false, partial: false };

export function addSpend(left: Spend, right: Spend): Spend {
  return {
    input: left.input + right.input,
    output: left.output + right.output,
    cacheRead: left.cacheRead + right.cacheRead,
    cacheWrite: left.cacheWrite + right.cacheWrite,
    knownUsd: right.knownUsd === null ? left.knownUsd : (left.knownUsd ?? 0) + right.knownUsd,
    unpriced: left.unpriced || right.unpriced,
    estimated: left.estimated || right.estimated,
    partial: left.partial || right.partial,
  };
}

export function spendOfUsage(usage: Usage): Spend {
  const marks = { ...NO_SPEND, estimated: usage.estimated, partial: usage.partial };
  return usage.models.map(spendOfModel).reduce(addSpend, marks);
}

export function spendOfModel({ input, output, cacheRead, cacheWrite, costUsd }: ModelUsage): Spend {
  const counts = { input, output, cacheRead, cacheWrite };
  return { ...NO_SPEND, ...counts, knownUsd: costUsd, unpriced: costUsd === null && totalTokens(counts) > 0 };
}

export function totalTokens({ input, output, cacheRead, cacheWrite }: TokenCounts): number {
  return input + output + cacheRead + cacheWrite;
}

export function figuresOfSpend(spend: Spend): SpendFigures {
  const { input, output, cacheRead, cacheWrite, knownUsd, estimated, partial } = spend;
  const hasUnknownPart = spend.unpriced || partial;
  // Sums of binary fractions end in noise such as 0.30000000000000004.
  const costUsd = knownUsd === null ? (hasUnknownPart ? null : 0) : Number(knownUsd.toFixed(10));
  return {
    tokens: { input, output, cacheRead, cacheWrite, total: totalTokens(spend), estimated, partial },
    costUsd,
    costPartial: costUsd !== null && hasUnknownPart,
  };
}

export function estimateJoules(tokens: TokenCounts, overrides: Partial<JoulesPerToken> = {}): number {
  const joules = TOKEN_KINDS.map((kind) => tokens[kind] * (overrides[kind] ?? DEFAULT_JOULES_PER_TOKEN[kind]));
  return Number(joules.reduce((sum, part) => sum + part).toFixed(6));
}
