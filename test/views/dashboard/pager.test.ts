import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { prose, rowsOf } from "../../../src/views/dashboard/drawing/entry.js";
import { cut, span } from "../../../src/views/dashboard/drawing/line.js";
import { Feed } from "../../../src/views/dashboard/state/feed.js";
import { atStart, scroll, visibleRows } from "../../../src/views/dashboard/state/pager.js";

const SEEDED = { seed: 1, numRuns: 150 };
const texts = (...more) =>
  fc.string({ unit: fc.constantFrom("a", "word", " ", "日", "🎉", "é", ...more), size: "medium" });
const textOf = (line) => line.map(({ text }) => text).join("");

test("a line that is cut fits its width, and one that fits is left alone", () => {
  const property = fc.property(fc.array(texts(), { maxLength: 3 }), fc.integer({ min: 1, max: 60 }), (parts, width) => {
    const result = textOf(
      cut(
        parts.map((part) => span(part)),
        width,
      ),
    );
    expect(stringWidth(result)).toBeLessThanOrEqual(width);
    if (stringWidth(parts.join("")) <= width) expect(result).toBe(parts.join(""));
    else expect(result).toMatch(/…$/);
  });
  fc.assert(property, SEEDED);
});

test("wrapping loses nothing but spaces, and no row is too wide", () => {
  const property = fc.property(texts("\n", "\t"), fc.integer({ min: 4, max: 40 }), (text, width) => {
    const rows = prose(text).flatMap((entry) => rowsOf(entry, width).map(textOf));
    expect(rows.join("").replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
    expect(Math.max(...rows.map((row) => stringWidth(row)))).toBeLessThanOrEqual(width);
  });
  fc.assert(property, SEEDED);
});

test("scrolling shows the same rows as a window on the whole wrapped text", () => {
  const size = { width: 12, height: 4 };
  const property = fc.property(texts("\n"), fc.array(fc.integer({ min: -9, max: 9 })), (text, moves) => {
    const entries = prose(text);
    const all = entries.flatMap((entry) => rowsOf(entry, size.width));
    let pager = atStart(entries);
    let top = 0;
    for (const rows of moves) {
      pager = scroll(pager, rows, size);
      top = Math.max(Math.min(top + rows, all.length - size.height), 0);
      expect(visibleRows(pager, size)).toEqual(all.slice(top, top + size.height));
    }
  });
  fc.assert(property, SEEDED);
});

test("the feed keeps the latest 2,000 lines, and lets older ones go", () => {
  const feed = new Feed();
  for (let line = 1; line <= 10_000; line++) feed.addActivity({ kind: "text", text: `${line}` }, false);
  expect(feed.entries.length).toBeLessThanOrEqual(2200);
  expect([feed.entries.at(-2000).text, feed.entries.at(-1).text]).toEqual(["8001", "10000"]);
});
