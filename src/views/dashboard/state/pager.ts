import { type Entry, rowsOf } from "../drawing/entry.js";
import type { Line } from "../drawing/line.js";
import type { Size } from "../drawing/lines.js";

/** A text, and the row of it that is at the top of the view. Counting by entry keeps the place across a resize. */
export interface Pager {
  entries: readonly Entry[];
  entry: number;
  row: number;
}

export function atStart(entries: readonly Entry[]): Pager {
  return { entries, entry: 0, row: 0 };
}

export function atEnd(entries: readonly Entry[], { width, height }: Size): Pager {
  return move({ entries, entry: entries.length, row: 0 }, -height, width);
}

export function isAtEnd(pager: Pager, size: Size): boolean {
  const end = atEnd(pager.entries, size);
  return pager.entry > end.entry || (pager.entry === end.entry && pager.row >= end.row);
}

/** `rows` may be infinite, for the start or the end. */
export function scroll(pager: Pager, rows: number, size: Size): Pager {
  if (!Number.isFinite(rows)) return rows < 0 ? atStart(pager.entries) : atEnd(pager.entries, size);
  const moved = move(pager, rows, size.width);
  return isAtEnd(moved, size) ? atEnd(pager.entries, size) : moved;
}

export function visibleRows({ entries, entry, row }: Pager, { width, height }: Size): Line[] {
  const rows = entries.slice(entry, entry + 1).flatMap((first) => rowsOf(first, width).slice(row));
  for (const next of entries.slice(entry + 1, entry + 1 + height)) {
    if (rows.length < height) rows.push(...rowsOf(next, width));
  }
  return rows.slice(0, height);
}

function move({ entries, entry, row }: Pager, rows: number, width: number): Pager {
  const heightOf = (index: number) => {
    const item = entries[index];
    return item === undefined ? Number.POSITIVE_INFINITY : rowsOf(item, width).length;
  };
  row += rows;
  while (row < 0 && entry > 0) row += heightOf(--entry);
  while (row >= heightOf(entry)) row -= heightOf(entry++);
  return { entries, entry, row: Math.max(row, 0) };
}
