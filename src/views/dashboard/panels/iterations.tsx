import type { IterationReport } from "../../../meter/report-shape.js";
import { formatCompact, formatCount } from "../../../text/count.js";
import { formatDuration } from "../../../text/duration.js";
import { showCost, showRatio, showTokens, trendFigure } from "../../figures.js";
import { faint, gap, join, type Line, lineWidth, padEnd, padStart, safe, span } from "../drawing/line.js";
import { Lines, type Size } from "../drawing/lines.js";
import { EDIT, figure, OUTCOMES, SPIKE, WORKING } from "../drawing/marks.js";
import { isEdited } from "../meter/chart.js";

interface Column {
  title: string;
  /** Empty where there is nothing to say. A column of empty cells is left out. */
  cell(iteration: IterationReport, previous: IterationReport | undefined): Line;
}

const BETWEEN = gap(2);

/** In order of importance: those that do not fit are dropped from the end. */
const COLUMNS: Column[] = [
  { title: "time", cell: ({ outcome, durationMs }) => (outcome === null ? [] : [span(formatDuration(durationMs))]) },
  { title: "tokens", cell: ({ tokens }) => [figure(showTokens(tokens, formatCompact))] },
  { title: "lines", cell: (iteration, previous) => change(iteration.loc, previous?.loc) },
  { title: "cost", cell: (iteration) => [figure(showCost(iteration))] },
  { title: "verified", cell: (iteration, previous) => change(iteration.vloc, previous?.vloc) },
  { title: "ralph", cell: (it) => (it.vloc && trendFigure(it) ? [figure(showRatio(it.ralph, it.tokens))] : []) },
  { title: "files", cell: ({ filesChanged }) => (filesChanged === null ? [] : [span(formatCount(filesChanged))]) },
];

interface Props {
  iterations: IterationReport[];
  /** Null unless the panel has the focus. */
  chosen: number | null;
  size: Size;
}

/** The latest iterations, or those around the chosen one. */
export function Iterations({ iterations, chosen, size }: Props) {
  const count = size.height - 1;
  const centre = chosen === null ? iterations.length : iterations.findLastIndex(({ number }) => number === chosen);
  const first = Math.max(Math.min(centre - Math.floor(count / 2), iterations.length - count), 0);
  const numberWidth = String(iterations.at(-1)?.number).length;
  const rows = iterations.slice(first, first + count).map((iteration, index) => {
    const previous = iterations[first + index - 1];
    return { iteration, previous, line: outcomeOf(iteration, previous, numberWidth, iteration.number === chosen) };
  });

  const title = span("Iterations", "strong");
  let used = Math.max(lineWidth([title]), ...rows.map(({ line }) => lineWidth(line)));
  const head = [title, gap(1), faint("─".repeat(Math.max(used - lineWidth([title]) - 1, 0)))];
  for (const row of rows) row.line = padEnd(row.line, lineWidth(head));
  used = lineWidth(head);

  for (const column of COLUMNS) {
    const cells = rows.map(({ iteration, previous }) => column.cell(iteration, previous));
    if (cells.every((cell) => cell.length === 0)) continue;
    const width = Math.max(column.title.length, ...cells.map(lineWidth)) + BETWEEN.text.length;
    if (used + width > size.width) break;
    used += width;
    head.push(...padStart([faint(column.title)], width));
    for (const [index, row] of rows.entries()) row.line.push(...padStart(cells[index] ?? [], width));
  }

  const room = size.width - used - BETWEEN.text.length;
  if (room > 0) head.push(gap(1), faint("─".repeat(room + 1)));
  const lines = rows.map(({ iteration, line }) =>
    room < 12 ? line : [...line, BETWEEN, ...remarkOn(iteration, iterations)],
  );
  return <Lines lines={[head, ...lines]} {...size} />;
}

function outcomeOf(
  iteration: IterationReport,
  previous: IterationReport | undefined,
  width: number,
  isChosen: boolean,
) {
  const { mark, word } = iteration.outcome === null ? { mark: WORKING, word: "running" } : OUTCOMES[iteration.outcome];
  const label = span(`${String(iteration.number).padStart(width)} ${word}`, isChosen ? "chosen" : undefined);
  const marks = [...(isEdited(iteration, previous) ? [EDIT] : []), ...(iteration.spike ? [SPIKE] : [])];
  return join([[isChosen ? span("›", "strong") : mark], [label], marks], gap(1));
}

function change(total: number | null, before: number | null | undefined): Line {
  if (total === null) return [];
  const difference = total - (before ?? 0);
  return [difference === 0 ? faint("0") : span(`${difference > 0 ? "+" : "-"}${formatCount(Math.abs(difference))}`)];
}

function remarkOn({ story, agent, message }: IterationReport, all: IterationReport[]): Line {
  const hasOtherAgents = all.some((other) => other.agent !== null && other.agent !== agent);
  return join([story, hasOtherAgents ? agent : null, message].map((text) => (text ? [safe(text, "faint")] : [])));
}
