import { html } from "hono/html";
import type { IterationOutcome } from "../../meter/payloads.js";
import type { Report, StoryReport, TrendFigures } from "../../meter/report-shape.js";
import type { SpendFigures } from "../../meter/spend.js";
import { formatCount } from "../../text/count.js";
import { formatDuration } from "../../text/duration.js";
import { nameOutcome } from "../breakdowns.js";
import { showCost, showRatio, showTokens, trendFigure, UNKNOWN } from "../figures.js";
import { aside, badge, type Column, type Content, known, section, type Tone, table, userText } from "./markup.js";

/** What was spent on each story, agent, version of the prompt and iteration. */

const OUTCOME_TONES: Record<IterationOutcome, Tone> = {
  succeeded: "good",
  failed: "bad",
  timed_out: "bad",
  reverted: "warn",
  interrupted: "plain",
};

const tokenColumn: Column<SpendFigures> = {
  heading: "Tokens",
  isFigure: true,
  cell: ({ tokens }) => showTokens(tokens),
};
const costColumn: Column<SpendFigures> = { heading: "Cost", isFigure: true, cell: showCost };

export function storyTable(report: Report): Content {
  if (report.stories.length === 0) return null;
  const hasIterations = report.iterations.length > 0;
  const body = table(report.stories, [
    { heading: "Story", cell: ({ id, title }) => html`<b>${userText(id)}</b>${aside(title && userText(title))}` },
    { heading: "Result", cell: resultOf },
    hasIterations && { heading: "Iterations", isFigure: true, isMinor: true, cell: (story) => known(story.iterations) },
    hasIterations && tokenColumn,
    hasIterations && { ...costColumn, isMinor: true },
    trendColumn(report),
  ]);
  const note = "The last column is the whole run's figure, as it stood when work on the story ended.";
  return section("Stories", report.gained.loc === null ? null : note, body);
}

export function agentTable({ agents }: Report): Content {
  if (agents.length === 0) return null;
  const kind = (heading: string, name: "input" | "output" | "cacheRead" | "cacheWrite"): Column<SpendFigures> => {
    return {
      heading,
      isFigure: true,
      isMinor: true,
      cell: ({ tokens }) => showTokens({ ...tokens, total: tokens[name] }),
    };
  };
  const body = table(agents, [
    {
      heading: "Model",
      cell: ({ agent, model }) => html`<b>${userText(model ?? "not named")}</b>${aside(agent && userText(agent))}`,
    },
    kind("Input", "input"),
    kind("Output", "output"),
    kind("Cache read", "cacheRead"),
    kind("Cache write", "cacheWrite"),
    tokenColumn,
    { ...costColumn, cell: (agent) => [showCost(agent), aside(agent.billing === "subscription" && "API-equivalent")] },
  ]);
  return section("Agents and models", null, body);
}

export function revisionTable(report: Report): Content {
  if (report.revisions.length < 2) return null;
  const body = table(report.revisions, [
    {
      heading: "Revision",
      cell: (row) => html`<b>${row.number}</b>${aside(`from iteration ${formatCount(row.firstIteration)}`)}`,
    },
    { heading: "Iterations", isFigure: true, isMinor: true, cell: ({ iterations }) => known(iterations) },
    tokenColumn,
    { ...costColumn, isMinor: true },
    {
      heading: report.gained.vloc === null ? "Lines" : "Verified",
      isFigure: true,
      cell: ({ loc, vloc }) => known(vloc ?? loc),
    },
    trendColumn(report),
  ]);
  return section(
    "Prompt revisions",
    "Each version of the prompt, with its own tokens over the lines gained under it.",
    body,
  );
}

export function iterationTable(report: Report): Content {
  const { iterations } = report;
  if (iterations.length === 0) return null;
  const body = table(iterations, [
    { heading: "No.", cell: ({ number }) => html`<b class="whole">${formatCount(number)}</b>` },
    {
      heading: "Outcome",
      cell: ({ outcome, message }) => [
        badge(outcome === null ? "live" : OUTCOME_TONES[outcome], nameOutcome({ outcome })),
        aside(message && userText(message)),
      ],
    },
    report.stories.length > 0 && { heading: "Story", isMinor: true, cell: ({ story }) => story && userText(story) },
    report.agents.length > 1 && {
      heading: "Model",
      isMinor: true,
      cell: (row) => userText(row.model ?? row.agent ?? UNKNOWN),
    },
    { heading: "Time", isFigure: true, isMinor: true, cell: ({ durationMs }) => formatDuration(durationMs) },
    report.lines !== null && {
      heading: "Files",
      isFigure: true,
      isMinor: true,
      cell: (row) => known(row.filesChanged),
    },
    tokenColumn,
    { ...costColumn, isMinor: true },
    trendColumn(report),
  ]);
  return section("Iterations", null, body);
}

function resultOf({ passes, iterations, loc }: StoryReport): Content {
  if (passes) return badge("good", "passed");
  return iterations === 0 && loc === null ? badge("plain", "open") : badge("warn", "not passed");
}

type Trended = SpendFigures & Pick<TrendFigures, "vloc" | "ralph" | "tokensPerLoc"> & { spike?: boolean };

function trendColumn({ gained, tokens }: Report): Column<Trended> | false {
  if (gained.loc === null) return false;
  return {
    heading: gained.vloc === null ? "Per unverified line" : "Ralph",
    isFigure: true,
    cell: (row) => {
      const ratio = showRatio(trendFigure(row), tokens);
      return row.spike ? html`${badge("bad", "spike")} ${ratio}` : ratio;
    },
  };
}
