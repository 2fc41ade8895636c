import { html } from "hono/html";
import { formatDateTime } from "../../text/clock-time.js";
import { oneLine } from "../../text/control-codes.js";
import { formatCount, plural } from "../../text/count.js";
import { UNKNOWN } from "../figures.js";

/** The pieces that pages are made of. The `html` tag escapes every value that is not itself markup. */

export type Markup = ReturnType<typeof html>;
export type Content = Markup | string | null | false | Content[];
export type Tone = "good" | "bad" | "warn" | "live" | "plain";

export interface Column<Row> {
  heading: string;
  cell(row: Row): Content;
  /** Figures are set to the right. */
  isFigure?: boolean;
  /** It is left out where the page is narrow. */
  isMinor?: boolean;
}

const MAX_ROWS = 200;
const OPEN_ROWS = 25;

/** A user's text, at a length that a page can hold. */
export function userText(text: string, maxLength = 200): string {
  return oneLine(text, maxLength);
}

export function section(title: string, note: Content, body: Content, { isWide = true } = {}): Markup {
  return html`<section class="card ${isWide && "wide"}">
    <h2>${title}</h2>${note && html`<p class="note">${note}</p>`}${body}
  </section>`;
}

/** A table of the last rows. Those before the last `openRows` are folded away, and a cut is stated. */
export function table<Row>(
  rows: readonly Row[],
  columns: readonly (Column<NoInfer<Row>> | false)[],
  openRows = OPEN_ROWS,
): Markup {
  const shown = columns.filter((column) => column !== false);
  const classOf = ({ isFigure, isMinor }: Column<Row>) => `${isFigure ? "figure" : ""} ${isMinor ? "minor" : ""}`;
  const cellOf = (row: Row, column: Column<Row>) => {
    const content = column.cell(row);
    return html`<td class="${classOf(column)}">${content === UNKNOWN ? faint(content) : content}</td>`;
  };
  const kept = rows.slice(-MAX_ROWS);
  const folded = kept.length - openRows;
  const rowOf = (row: Row, index: number) => {
    return html`<tr class="${index < folded && "earlier"}">${shown.map((column) => cellOf(row, column))}</tr>`;
  };
  const headings = shown.map((column) => html`<th scope="col" class="${classOf(column)}">${column.heading}</th>`);
  const cut = `The page holds the last ${MAX_ROWS} of ${formatCount(rows.length)}. An export of the run has them all.`;
  return html`${folded > 0 && html`<details><summary>${plural(folded, "earlier row")}</summary></details>`}
    <div class="scroll"><table><thead><tr>${headings}</tr></thead><tbody>${kept.map(rowOf)}</tbody></table></div>
    ${rows.length > MAX_ROWS && html`<p class="note">${cut}</p>`}`;
}

export function badge(tone: Tone, text: string): Markup {
  return html`<span class="badge ${tone}">${text}</span>`;
}

export function faint(content: Content): Markup {
  return html`<span class="faint">${content}</span>`;
}

/** A second, smaller line in a cell. */
export function aside(content: Content): Content {
  return content && html`<small>${content}</small>`;
}

export function code(text: string, maxLength?: number): Markup {
  return html`<code>${userText(text, maxLength)}</code>`;
}

/** The page's script writes it again in the reader's time zone. */
export function time(moment: string): Markup {
  return html`<time datetime="${moment}">${formatDateTime(moment)}</time>`;
}

export function known(value: number | null, format: (value: number) => string = formatCount): string {
  return value === null ? UNKNOWN : format(value);
}

/** @param linkOf gives the address of the runs that have a tag */
export function tagList(tags: Record<string, string>, linkOf?: (tag: string) => string): Content {
  const chips = Object.entries(tags).map(([key, value]) => {
    const label = html`<bdi>${userText(key, 60)}</bdi> <b><bdi>${userText(value, 120)}</bdi></b>`;
    return linkOf
      ? html`<a class="tag" href="${linkOf(`${key}=${value}`)}">${label}</a>`
      : html`<span class="tag">${label}</span>`;
  });
  return chips.length > 0 && html`<div class="tags">${chips}</div>`;
}
