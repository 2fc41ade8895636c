import type { IterationReport, Report, ScopeFigures } from "../meter/report-shape.js";
import { formatCount, formatPercent } from "../text/count.js";
import { showCost, showRatio, UNKNOWN } from "./figures.js";

/** The parts of a report that read the same on a page and in a terminal. */

export interface ScopeRow {
  label: string;
  gained: string;
  codebase: string;
}

export function scopeRows(report: Report): ScopeRow[] {
  const row = (label: string, figure: keyof ScopeFigures, format: (value: number) => string): ScopeRow => {
    const show = (value: number | null) => (value === null ? UNKNOWN : format(value));
    return { label, gained: show(report.gained[figure]), codebase: show(report.codebase[figure]) };
  };
  const ratio = (value: number) => showRatio(value, report.tokens);
  return [
    row("Lines of code", "loc", formatCount),
    row("Verified lines", "vloc", formatCount),
    row("Verification rate", "verificationRate", formatPercent),
    row("Ralph (tokens per verified line)", "ralph", ratio),
    row("Tokens per line", "tokensPerLoc", ratio),
    row("Cost per verified line", "usdPerVloc", (costUsd) => showCost({ ...report, costUsd })),
    row("Verified lines a minute", "vlocPerMinute", showRatio),
    row("Chance that a line fails a gate", "poeLoc", formatPercent),
  ];
}

export function nameOutcome({ outcome }: Pick<IterationReport, "outcome">): string {
  return outcome?.replace("_", " ") ?? "running";
}

/** Such as `["3 succeeded", "1 timed out"]`. */
export function countOutcomes(iterations: readonly IterationReport[]): string[] {
  const counts = new Map<string, number>();
  for (const name of iterations.map(nameOutcome)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].map(([name, count]) => `${formatCount(count)} ${name}`);
}
