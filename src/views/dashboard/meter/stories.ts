import type { RunState } from "../../../meter/run-state.js";
import { gap, heading, type Line, lineWidth, padEnd, safe, span } from "../drawing/line.js";
import { PASSED, TO_COME, WORKING } from "../drawing/marks.js";
import type { Reading } from "./section.js";

/** The count, and the stories around the one in hand. */
export function stories({ state, width, detail }: Reading): Line[] {
  const all = [...state.stories.values()];
  if (all.length === 0) return [];
  const iteration = state.iterations.at(-1);
  const current = iteration?.outcome === null ? iteration.storyId : null;
  const next = all.findIndex(({ id, passes }) => (current === null ? !passes : id === current));
  const count = detail < 3 ? Math.min(detail, 1) : detail;
  const first = Math.max(Math.min((next === -1 ? all.length : next) - Math.floor(count / 2), all.length - count), 0);

  const shown = all.slice(first, first + count);
  const idWidth = Math.min(Math.max(...shown.map(({ id }) => lineWidth([safe(id)]))), Math.floor(width / 2));
  const rows = shown.map(({ id, title, passes }) => {
    const mark = id === current ? WORKING : passes ? PASSED : TO_COME;
    return [
      mark,
      gap(1),
      ...padEnd([safe(id, "faint")], idWidth),
      gap(1),
      safe(title ?? "", id === current ? undefined : "faint"),
    ];
  });
  return [heading([span("Stories", "strong")], width, [span(storyCount(state))]), ...rows];
}

export function storyCount({ stories }: RunState): string {
  return `${[...stories.values()].filter(({ passes }) => passes).length} of ${stories.size}`;
}
