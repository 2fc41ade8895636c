import { formatCount, formatPercent } from "../../../text/count.js";
import { UNKNOWN } from "../../figures.js";
import { faint, gap, joinFitting, type Line, span } from "../drawing/line.js";
import { Lines, type Size } from "../drawing/lines.js";
import { SPIKE } from "../drawing/marks.js";
import { briefChecks, checks, unverified } from "../meter/checks.js";
import { MOST_DETAIL, type Reading, type Section } from "../meter/section.js";
import { costRow, spending, tokenRow } from "../meter/spending.js";
import { stories, storyCount } from "../meter/stories.js";
import { headline, yielded } from "../meter/yield.js";

const SECTIONS: Section[] = [spending, yielded, checks, stories, unverified];

type Props = Pick<Reading, "state" | "report" | "now"> & { size: Size };

/** The figures, in as much detail as there is room for. */
export function Meter({ size, ...run }: Props) {
  const draw = (detail: number) =>
    SECTIONS.map((section) => section({ ...run, width: size.width, detail })).filter((lines) => lines.length > 0);
  for (let detail = MOST_DETAIL; detail >= 1; detail--) {
    const lines = draw(detail).flatMap((section, index) => (index === 0 ? section : [[], ...section]));
    if (lines.length <= size.height) return <Lines lines={lines} {...size} />;
  }
  const packed = draw(1).flat();
  return <Lines lines={packed.length <= size.height ? packed : draw(0).flat()} {...size} />;
}

/** The meter in three rows, for a small terminal. */
export function Summary({ size, ...run }: Props) {
  const { state, report } = run;
  const reading = { ...run, width: size.width, detail: 0 };
  const spent = [costRow(reading), tokenRow(reading)].map(({ label, value, budget }): Line => {
    return [faint(`${label.toLowerCase()} `), value, faint(budget === null ? "" : `/${budget.text}`)];
  });

  const { value, isSpike } = headline(report);
  const { vloc, verificationRate } = report.gained;
  const yields = [
    value.text === UNKNOWN
      ? []
      : [faint(vloc === null ? "tokens/line " : "Ralph "), value, ...(isSpike ? [SPIKE] : [])],
    vloc ? [span(formatCount(vloc)), faint(" verified")] : [],
    verificationRate === null ? [] : [span(formatPercent(verificationRate))],
  ];
  const goal = [...briefChecks(state), state.stories.size === 0 ? [] : [faint("stories "), span(storyCount(state))]];
  const lines = [
    joinFitting(spent, size.width),
    joinFitting(yields, size.width),
    joinFitting(goal, size.width, gap(2)),
  ];
  return <Lines lines={lines.filter((line) => line.length > 0)} {...size} />;
}
