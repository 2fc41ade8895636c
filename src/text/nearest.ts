import { closest, distance } from "fastest-levenshtein";

/** The candidate that `word` is most likely a slip for, or null when none is close. */
export function findNearest(word: string, candidates: readonly string[]): string | null {
  if (candidates.length === 0) return null;
  const candidate = closest(word, candidates);
  return distance(word, candidate) <= Math.max(2, Math.floor(word.length / 3)) ? candidate : null;
}
