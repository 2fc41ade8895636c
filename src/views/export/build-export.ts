import type { RunExport } from "./export-schema.js";
import {
  basicMetricsOf,
  computedMetricsOf,
  describeSession,
  gateStatsOf,
  type LineBreakdown,
  synthTrendOf,
} from "./ralphmeter-figures.js";
import type { SharedRun } from "./shared-run.js";

/** @param lines the count of the directory that a client named as `rootPath`, if it holds any */
export function buildExport(run: SharedRun, lines: LineBreakdown | null = null): RunExport {
  return {
    version: "v1",
    exportedAt: new Date().toISOString(),
    sessionMetadata: { id: run.report.id, ...describeSession(run.report) },
    allEvents: run.events,
    computedMetrics: lines && computedMetricsOf(run, lines),
    locBreakdown: lines,
    gateHistory: gateStatsOf(run),
    sessionMetrics: basicMetricsOf(run),
    synthTrend: synthTrendOf(run.state),
    report: run.report,
  };
}
