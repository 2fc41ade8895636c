import type { Settings } from "../../loop/loop.js";
import type { Report } from "../../meter/report-shape.js";
import { formatCount, plural } from "../../text/count.js";
import { whyNoRalph } from "../figures.js";
import { describeLimits, describeSafeguards } from "../limits.js";
import { type Block, facts } from "./document.js";
import { gateTable, section, unverifiedTable } from "./morning-report.js";
import { describeStories } from "./summary.js";

export function composeRehearsal(baseline: Report, settings: Settings, prompt: string): Block[] {
  const { codebase, hasGoal, unmet, limits } = baseline;
  const verified = codebase.vloc === null ? whyNoRalph(baseline) : `${formatCount(codebase.vloc)} verified`;
  const verdict = unmet?.length ? `not met: ${unmet.join("; ")}` : "met already, so a run would start no agent";
  const goal = unmet === null ? "not checked before the first iteration" : verdict;
  return [
    ...section("Baseline", [
      facts({
        Goal: hasGoal ? goal : "none: only a limit or a stop ends the run",
        Stories: describeStories(baseline),
        Lines: codebase.loc === null ? verified : `${plural(codebase.loc, "line")} of code; ${verified}`,
      }),
      gateTable(baseline),
      unverifiedTable(baseline),
    ]),
    ...section("Limits in force", [
      facts({ Spending: limits && describeLimits(limits), Safeguards: describeSafeguards(settings) }),
    ]),
    ...section("First prompt", [{ kind: "paragraph", text: prompt }]),
  ];
}
