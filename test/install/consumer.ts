// Copied beside an installed package, where it must type-check and then run.
import { createMeter, type Gate, type Report, type RunEvent, runRalph } from "ralph-runtime";
import { createRalphSimulation, failTurn, successTurn } from "ralph-runtime/testing";

const gate: Gate = { name: "mine", check: ({ files }) => ({ passed: files.length === 0 }) };
const events: RunEvent[] = [];
const { stopReason } = await runRalph({
  docPath: "plan.md",
  maxIterations: 1,
  gates: [gate],
  runAgent: async ({ prompt }) => ({ stdout: prompt.slice(0, 10), stderr: "", exitCode: 0 }),
  onEvent: (event) => events.push(event),
});
const report: Report = createMeter(events).report();
const { result } = await createRalphSimulation({ turns: [successTurn(), failTurn("No")] }).run();
console.log(stopReason, report.iterationCount, result.stopReason);

// These would pass unnoticed if a type had decayed to `any`.
export function misuse(event: RunEvent<"warning">) {
  // @ts-expect-error
  event.payload.count;
  // @ts-expect-error
  report.tokens.total.length;
  // @ts-expect-error
  successTurn("text");
}
