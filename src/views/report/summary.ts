import type { Report, RunBrief } from "../../meter/report-shape.js";
import { formatCompact, formatCount, formatPercent, plural } from "../../text/count.js";
import { formatDuration } from "../../text/duration.js";
import { showCost, showRatio, showTokens, UNKNOWN, whyNoRalph } from "../figures.js";
import { type Block, facts } from "./document.js";

const HEADLINES: Record<string, string> = {
  done: "Done",
  max_iterations: "Out of iterations",
  budget: "Out of budget",
  usage_limit: "At the usage limit",
  stopped: "Stopped",
  stalled: "Stalled",
  failed: "Failed",
  crashed: "Crashed",
};

/** How the run ended, what it made and what it spent: the end of a run's output, and the top of its report. */
export function summarise(report: Report): Block[] {
  const { lines, tokens, gained, iterations, stories, durationMs, waitedMs } = report;
  const kinds = {
    in: tokens.input,
    out: tokens.output,
    "cache read": tokens.cacheRead,
    "cache write": tokens.cacheWrite,
  };
  const breakdown = Object.entries(kinds).map(([kind, count]) => `${formatCount(count)} ${kind}`);
  const last = iterations.at(-1);
  const passing = stories.filter(({ passes }) => passes).length;
  return [
    {
      kind: "paragraph",
      text: headline(report),
      tone: report.success === null ? undefined : report.success ? "good" : "bad",
    },
    facts({
      Goal: describeGoal(report),
      Result: report.resultFile,
      Stories: stories.length > 0 && `${passing} of ${stories.length} pass`,
      Lines:
        lines &&
        [
          `${formatCount(lines.written)} written`,
          ...(gained.vloc === null ? [] : [`${formatCount(lines.newlyVerified)} newly verified`]),
          `${formatCount(lines.removed)} removed`,
          ...(last?.outcome === "interrupted" && last.loc === null && last.filesChanged !== 0
            ? [`iteration ${last.number} was not counted`]
            : []),
        ].join(" · "),
      Ralph: describeRalph(report),
      Iterations: countOutcomes(iterations),
      Tokens: `${showTokens(tokens)}${tokens.total > 0 ? ` (${breakdown.join(" · ")})` : ""}${describeDoubt(report)}`,
      Cost: `${showCost(report)}${report.billing === "subscription" && report.costUsd ? " API-equivalent, on a subscription" : ""}`,
      Time: `${formatDuration(durationMs)}${waitedMs >= 1000 ? `, of which ${formatDuration(waitedMs)} waiting` : ""}`,
    }),
  ];
}

export function describeEnergy({ joules }: RunBrief): string {
  return `about ${formatCompact(joules)} J (${formatCompact(joules / 3600)} Wh), an estimate`;
}

function headline({ status, stopReason, message, success }: RunBrief): string {
  if (stopReason === null) return status === "paused" ? "Paused." : "Still running.";
  if (stopReason === "crashed")
    return "Crashed: its process ended without recording why. `ralph resume` goes on with it.";
  const name = Object.hasOwn(HEADLINES, stopReason)
    ? HEADLINES[stopReason]
    : `${success ? "Ended" : "Failed"} (${stopReason})`;
  return message?.startsWith(`${name} `) ? message : `${name}. ${message ?? ""}`.trimEnd();
}

function describeGoal({ hasGoal, unmet, stopReason }: Report): string | null {
  if (!hasGoal || stopReason === "done") return null;
  return unmet === null ? "not known: the latest work has not been checked" : `not met: ${unmet.join("; ")}`;
}

function describeRalph(report: Report): string {
  const { ralph, vloc, loc, verificationRate, tokensPerLoc } = report.gained;
  if (ralph === null || vloc === null || loc === null || verificationRate === null) {
    const instead =
      vloc === null && tokensPerLoc !== null
        ? `; ${showRatio(tokensPerLoc, report.tokens)} tokens per unverified line`
        : "";
    return `${UNKNOWN}: ${whyNoRalph(report)}${instead}`;
  }
  const basis = `${formatCount(vloc)} of ${plural(loc, "gained line")} verified, ${formatPercent(verificationRate)}`;
  return `${showRatio(ralph, report.tokens)} tokens per verified line (${basis})`;
}

function countOutcomes(iterations: Report["iterations"]): string {
  const counts = new Map<string, number>();
  for (const { outcome } of iterations) {
    const name = outcome?.replace("_", " ") ?? "running";
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const parts = [...counts].map(([name, count]) => `${formatCount(count)} ${name}`);
  return `${formatCount(iterations.length)}${parts.length > 0 ? ` (${parts.join(", ")})` : ""}`;
}

function describeDoubt({ tokens }: RunBrief): string {
  const doubts = [tokens.estimated && "estimated", tokens.partial && tokens.total > 0 && "a lower bound"].filter(
    Boolean,
  );
  return doubts.length === 0 ? "" : `, ${doubts.join(" and ")}`;
}
