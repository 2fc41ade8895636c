import type { TokenCounts } from "../meter/payloads.js";

export const NO_TOKENS: TokenCounts = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export function inputSize({ input, cacheRead, cacheWrite }: TokenCounts): number {
  return input + cacheRead + cacheWrite;
}

/** Makes the counts disjoint, for an agent whose `input` includes what was read from and written to the cache. */
export function separateCache(tokens: TokenCounts): TokenCounts {
  return { ...tokens, input: Math.max(tokens.input - tokens.cacheRead - tokens.cacheWrite, 0) };
}

export function sumOf(some: TokenCounts, more: TokenCounts): TokenCounts {
  return combine(some, more, (first, second) => first + second);
}

/** By how much each count has risen. One that has fallen has not risen at all. */
export function growthOf(before: TokenCounts, after: TokenCounts): TokenCounts {
  return combine(before, after, (earlier, later) => Math.max(later - earlier, 0));
}

function combine(
  first: TokenCounts,
  second: TokenCounts,
  join: (first: number, second: number) => number,
): TokenCounts {
  return {
    input: join(first.input, second.input),
    output: join(first.output, second.output),
    cacheRead: join(first.cacheRead, second.cacheRead),
    cacheWrite: join(first.cacheWrite, second.cacheWrite),
  };
}
