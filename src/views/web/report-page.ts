import { html } from "hono/html";
import type { Report } from "../../meter/report-shape.js";
import { charts } from "./charts.js";
import { gateTable, scopeTable, undoneTable, unverifiedTable } from "./code-tables.js";
import { renderDocument } from "./document.js";
import { type Content, section } from "./markup.js";
import { listAddress } from "./run-list-page.js";
import { prose, summary, titleOf } from "./summary.js";
import { agentTable, iterationTable, revisionTable, storyTable } from "./work-tables.js";

/**
 * The morning report as one page that needs no other file.
 * @param isServed it lies one level below the list of runs, and follows its run
 */
export function renderReportPage(report: Report, { isServed = false } = {}): string {
  const home = isServed ? "../" : undefined;
  const body = [
    summary(report, isServed ? (tag) => `${home}${listAddress([tag])}` : undefined),
    row(charts(report)),
    storyTable(report),
    row([scopeTable(report), column([gateTable(report), unverifiedTable(report)])]),
    undoneTable(report),
    revisionTable(report),
    agentTable(report),
    warningList(report),
    iterationTable(report),
  ];
  return renderDocument({ title: titleOf(report), body, home, refreshes: isServed });
}

function row(cards: Content[]): Content {
  return cards.some(Boolean) && html`<div class="row">${cards}</div>`;
}

function column(cards: Content[]): Content {
  return cards.some(Boolean) && html`<div class="column">${cards}</div>`;
}

function warningList({ warnings }: Report): Content {
  const items = warnings.map((warning) => html`<li>${prose(warning)}</li>`);
  return items.length > 0 && section("Warnings", null, html`<ul class="warnings">${items}</ul>`);
}
