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

/** The figures. The sections take turns to add detail for as long as there is room. */
export function Meter({ size, ...run }: Props) {
  const draw = (section: Section, detail: number) => section({ ...run, width: size.width, detail });
  let parts = SECTIONS.map((section) => draw(section, 0));
  const between: Line[] = stack(parts, [[]]).length <= size.height ? [[]] : [];
  for (let detail = 1; detail <= MOST_DETAIL; detail++) {
    for (const [index, section] of SECTIONS.entries()) {
      const grown = parts.with(index, draw(section, detail));
      if (stack(grown, between).length <= size.height) parts = grown;
    }
  }
  return <Lines lines={stack(parts, between)} {...size} />;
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

function stack(parts: Line[][], between: Line[]): Line[] {
  return parts.filter((part) => part.length > 0).flatMap((part, index) => (index === 0 ? part : [...between, ...part]));
}
