import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, lines } from "./support.js";

const setUp = () => createProject({ "a.js": lines("one();", "debugger;", "three();", "four();") });
const inspect = (gate, options = {}) => setUp().inspect({}, { codeGates: [{ name: "mine", ...gate }], ...options });

function findDebuggers({ project, files }) {
  const failedLines = files.flatMap((file) =>
    readFileSync(join(project, file), "utf8")
      .split("\n")
      .flatMap((text, index) => (text === "debugger;" ? [{ file, line: index + 1, message: "Remove it." }] : [])),
  );
  return { passed: true, failedLines };
}

test("its failed lines are judged against its threshold", async () => {
  const { failing, feedback } = await inspect({ threshold: 0.8, check: findDebuggers });
  expect(failing).toEqual({ "a.js": [2] });
  expect(feedback).toEqual([
    "The gate mine failed: 3 of 4 lines pass (75%), and the threshold is 80%. Fix these lines:\n- a.js:2: Remove it.",
  ]);
});

test("it can run a command, and without failed lines it judges none", async () => {
  const { result } = await inspect({
    async check({ run }) {
      const { exitCode, output } = await run("echo Too large.; exit 3");
      return { passed: exitCode === 0, message: output };
    },
  });
  expect(result).toMatchObject({ passed: false, cause: "Too large", lines: null });
});

test.each([
  ["throws", () => JSON.parse("{"), /^it threw: .*JSON/],
  ["rejects", () => Promise.reject(new Error("no network")), /^it threw: no network$/],
  ["hangs", () => new Promise(() => {}), /^timed out after 0.2s$/],
  ["waits for a command that hangs", ({ run }) => run("sleep 600"), /^timed out after 0.2s$/],
  ["answers nothing", () => {}, /^its verdict is wrong/],
  [
    "names line 0",
    () => ({ passed: true, failedLines: [{ file: "a.js", line: 0 }] }),
    /^its verdict.failedLines.0.line/,
  ],
])("one that %s fails with the cause", async (_, check, cause) => {
  const { result } = await inspect({ check, timeoutMs: 200 });
  expect(result).toMatchObject({ passed: false, cause: expect.stringMatching(cause) });
});

test("stopping the run interrupts it", async () => {
  const stopping = new AbortController();
  const { result } = await inspect({ check: () => new Promise(() => stopping.abort()) }, { signal: stopping.signal });
  expect(result).toMatchObject({ cause: "interrupted", inconclusive: true });
});

test("one that judged lines before and now throws passes none", async () => {
  const project = setUp();
  const gate = { name: "mine", check: findDebuggers };
  const inspector = project.inspector({}, [gate]);
  await project.inspect({}, { inspector });
  gate.check = () => JSON.parse("{");
  expect((await project.inspect({}, { inspector })).measurement.codebase.vloc).toBe(0);
});

test.each([
  [{ name: "mine", threshold: 80 }, "The gate mine needs a `threshold` from 0 to 1."],
  [{ name: "mine", check: undefined }, "The gate mine needs a `check` function."],
  [{ name: "G1" }, "Two gates are named G1. Rename one of them."],
])("%j is refused at the start", (gate, message) => {
  expect(() => setUp().inspector({ G1: { run: "true" } }, [{ check: findDebuggers, ...gate }])).toThrow(message);
});
