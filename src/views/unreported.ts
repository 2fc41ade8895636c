import type { Report, RunBrief } from "../meter/report-shape.js";
import type { SpendFigures } from "../meter/spend.js";

/**
 * Some agents tell their usage only at the end of a turn, and a loop that posts its events may never tell it. Their
 * sums are 0, which these turn into "unknown".
 */

export function markUnreported<Run extends RunBrief>(run: Run): Run {
  return run.iterationCount > 0 && (run.endedAt === null || run.loop === null) ? unknownIfZero(run) : run;
}

export function markUnreportedThroughout(report: Report): Report {
  const isPosted = report.loop === null;
  return {
    ...markUnreported(report),
    iterations: report.iterations.map((one) => (isPosted || one.outcome === null ? unknownIfZero(one) : one)),
    stories: isPosted ? report.stories.map(unknownIfZero) : report.stories,
  };
}

function unknownIfZero<Spent extends SpendFigures>(spent: Spent): Spent {
  if (spent.tokens.total > 0 || spent.costUsd) return spent;
  return { ...spent, tokens: { ...spent.tokens, partial: true }, costUsd: null };
}
