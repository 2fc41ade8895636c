import type { Report } from "../../../meter/report-shape.js";
import type { RunState } from "../../../meter/run-state.js";
import { faint, type Line, padEnd } from "../drawing/line.js";

export const MOST_DETAIL = 8;
export const LABEL_WIDTH = 9;

export interface Reading {
  state: RunState;
  report: Report;
  now: number;
  width: number;
  /** From 0, the bare figures, up to `MOST_DETAIL`. */
  detail: number;
}

/** One part of the meter, with its heading. It is empty when it has nothing to show. */
export type Section = (reading: Reading) => Line[];

export function labelled(label: string, ...value: Line): Line {
  return [...padEnd([faint(label)], LABEL_WIDTH), ...value];
}
