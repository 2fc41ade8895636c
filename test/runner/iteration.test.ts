import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loopFile } from "../support/sandbox.js";
import { createScriptedLoop, outcomesOf } from "../support/scripted-loop.js";

test("each prompt holds that iteration's command output, args and numbers", async () => {
  const loop = createScriptedLoop({
    settings: { args: ["focus"], commands: [{ name: "state", run: "cat state; echo oops >&2; exit 3" }] },
    body: "{{ ralph.name }} {{ ralph.iteration }}/{{ ralph.max_iterations }} {{ args.focus }}\n{{ commands.state }}",
    files: { state: "\x1b[31mfirst\x1b[0m\n" },
    turns: [{ write: { state: "{{ args.focus }}\n" } }],
  });
  const { code, report } = await loop.run("-n", "2", "--focus", "src/auth");
  expect(loop.prompts()).toEqual(["loop 1/2 src/auth\nfirst\noops\n", "loop 2/2 src/auth\n{{ args.focus }}\noops\n"]);
  expect([code, report.stopReason, outcomesOf(report)]).toEqual([0, "max_iterations", ["succeeded", "succeeded"]]);
  expect([report.tokens.total, report.costUsd]).toEqual([200, 0.02]);
});

test("children are told where and when they run", async () => {
  const run = 'echo "$RALPH_DIR $RALPH_PROJECT $RALPH_ITERATION $PWD $RALPH_RUN"';
  const loop = createScriptedLoop({ settings: { commands: { where: run } }, body: "{{ commands.where }}" });
  const { report } = await loop.run("-n", "1");
  expect(loop.prompts()).toEqual([`${loop.path("loop")} ${loop.project} 1 ${loop.project} ${report.id}\n`]);
});

test("the failing end of verify reaches the next prompt, and its passing ends the run", async () => {
  const loop = createScriptedLoop({
    settings: { verify: 'test -f done || { echo "missing at $RALPH_ITERATION"; exit 1; }' },
    turns: [{}, { write: { done: "" } }],
  });
  const { code, report } = await loop.run("-n", "5");
  expect([code, report.stopReason, report.iterations.length]).toEqual([0, "done", 2]);
  expect(loop.prompts().map((prompt) => prompt.match(/^missing at \d$/gm))).toEqual([
    ["missing at 0"],
    ["missing at 1"],
  ]);
});

test("a run that is done at the baseline starts no agent", async () => {
  const loop = createScriptedLoop({ settings: { verify: "true" } });
  const { code, stdout, report } = await loop.run();
  expect([code, report.stopReason, loop.prompts()]).toEqual([0, "done", []]);
  expect(stdout).toContain("The goal was already met, so no agent was started.");
});

test("the signal ends a run only together with verify, which runs only once it is given", async () => {
  const signal = "<promise>FINISHED</promise>";
  const loop = createScriptedLoop({
    settings: {
      completion_promise: "FINISHED",
      verify: 'echo $RALPH_ITERATION >> "$FAKE_HOME/verified"; test -f done',
    },
    turns: [{ say: signal }, { write: { done: "" } }, { say: signal }],
  });
  const { report } = await loop.run("-n", "5");
  expect([report.stopReason, report.iterations.length, loop.notes("verified")]).toEqual(["done", 3, ["0", "1", "3"]]);
});

test("the signal does not count in a turn that fails", async () => {
  const say = "<promise>RALPH_PROMISE_COMPLETE</promise>";
  const loop = createScriptedLoop({
    settings: { stop_on_completion_signal: true },
    turns: [{ say, error: "It broke" }],
  });
  const { code, report } = await loop.run("-n", "1");
  expect([code, report.stopReason]).toEqual([1, "max_iterations"]);
});

test("a list of agents takes turns", async () => {
  const agent = ["a", "b"].map((name) => `echo ${name} >> "$FAKE_HOME/order"`);
  const loop = createScriptedLoop({ settings: { agent } });
  await loop.run("-n", "3");
  expect(loop.notes("order")).toEqual(["a", "b", "a"]);
});

test("an edit of the body is taken by the next prompt, as a new revision", async () => {
  const loop = createScriptedLoop({
    body: "First",
    turns: [{ write: { "loop/RALPH.md": loopFile({ agent: "claude" }, "Second") } }, {}],
  });
  const { report } = await loop.run("-n", "3");
  expect(loop.prompts()).toEqual(["First", "Second", "Second"]);
  expect(report.revisions.map(({ number, iterations, tokens }) => [number, iterations, tokens.total])).toEqual([
    [1, 1, 100],
    [2, 2, 200],
  ]);
});

test.each([
  ["broken", "printf -- '---\\nagent: [\\n---\\nNew' > loop/RALPH.md", /RALPH.md:\d: invalid YAML/],
  ["empty", ": > loop/RALPH.md", /RALPH.md:1: the prompt is empty/],
  ["deleted", "rm -r loop", /RALPH.md/],
])("a file that is %s in mid-run leaves the last good body in use", async (_, shell, warning) => {
  const loop = createScriptedLoop({ body: "Good", turns: [{ shell }, {}] });
  const { code, stderr } = await loop.run("-n", "2");
  expect([code, loop.prompts()]).toEqual([0, ["Good", "Good"]]);
  expect(stderr).toMatch(warning);
  expect(stderr).toContain("The last good prompt stays in use.");
});

test("an agent cannot lift its own limits or checks by editing the frontmatter", async () => {
  const lifted = loopFile({ agent: "claude", iterations: 9, verify: "true" });
  const loop = createScriptedLoop({
    settings: { iterations: 2, verify: "false" },
    turns: [{ write: { "loop/RALPH.md": lifted } }],
  });
  const { code, stdout, report } = await loop.run();
  expect([code, report.stopReason, report.iterations.length]).toEqual([1, "max_iterations", 2]);
  expect(stdout).toMatch(/Frontmatter is waiting for `ralph reload`: .*iterations: 2 → 9/);
});

test("a command that vanishes, waits for input, hangs, floods or prints invalid bytes does not end the run", async () => {
  const commands = [
    { name: "gone", run: "no-such-program" },
    { name: "input", run: "cat" },
    { name: "slow", run: "echo partial; sleep 600", timeout: 2 },
    { name: "flood", run: "echo start; yes | head -c 30000000; echo end", max_output: 40 },
    { name: "bytes", run: "printf 'a\\377b'" },
  ];
  const loop = createScriptedLoop({
    settings: { commands },
    body: commands.map(({ name }) => `<{{ commands.${name} }}>`).join(""),
  });
  const { code, stderr } = await loop.run("-n", "1");
  expect(code).toBe(0);
  expect(loop.prompts()[0].split("><")).toEqual([
    "<[no-such-program was not found]",
    "",
    "partial\n[timed out after 2s; the output may be incomplete]",
    `start\n${"y\n".repeat(7)}\n[… 29,999,970 bytes cut …]\n${"y\n".repeat(8)}end\n`,
    "a\uFFFDb>",
  ]);
  expect(stderr).toMatch(/The command gone gave no full result[\s\S]*The command slow gave no full result/);
});

test("an agent that never reads a long prompt is no fault", async () => {
  const loop = createScriptedLoop({ settings: { agent: "true" }, body: "x".repeat(2_000_000) });
  expect(outcomesOf((await loop.run("-n", "2")).report)).toEqual(["succeeded", "succeeded"]);
});

test("--log-dir gets each iteration's output, and the record is the owner's alone", async () => {
  const loop = createScriptedLoop({ settings: { agent: "cat" }, body: "Turn {{ ralph.iteration }}" });
  await loop.run("-n", "2", "--log-dir", "logs");
  const names = readdirSync(loop.path("logs")).sort();
  expect(names).toEqual([
    expect.stringMatching(/^001_\d{8}-\d{6}\.log$/),
    expect.stringMatching(/^002_\d{8}-\d{6}\.log$/),
  ]);
  expect(names.map((name) => loop.read(`logs/${name}`))).toEqual(["Turn 1", "Turn 2"]);
  const paths = ["", ...readdirSync(loop.ralphHome, { recursive: true })];
  expect(paths.filter((path) => statSync(join(loop.ralphHome, path)).mode & 0o077)).toEqual([]);
});

test("secrets reach the agent, and neither the record nor the screen", async () => {
  const secret = 's3cret"value\\1';
  const loop = createScriptedLoop({
    env: { SERVICE_TOKEN: secret },
    settings: { commands: { leak: "printenv SERVICE_TOKEN" }, verify: "printenv SERVICE_TOKEN; false" },
    body: "{{ commands.leak }}",
    turns: [{ say: `I saw ${secret}`, error: `Bad ${secret}` }],
  });
  const { stdout, stderr } = await loop.run("-n", "1", "--log-dir", "logs");
  expect(loop.prompts()[0].split(secret)).toHaveLength(3);

  const files = [loop.ralphHome, loop.path("logs")].flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((name) => join(folder, name)),
  );
  const stored = files.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file, "utf8"));
  expect([stdout, stderr, ...stored].filter((text) => text.includes("s3cret"))).toEqual([]);
  expect(stdout).toContain("I saw [masked:SERVICE_TOKEN]");
});

test("control codes from an agent never reach the terminal", async () => {
  const evil = "a\x1b]0;title\x07b\x1b[2Jc\x9b31md\x08";
  const loop = createScriptedLoop({ turns: [{ say: evil, error: evil }] });
  const outputs = [await loop.run("-n", "1", "--tag", `x=${evil}`)];
  for (const words of ["report", "report --markdown", "report --json", "runs", "logs", "logs --raw"]) {
    outputs.push(await loop.ralph(...words.split(" ")));
  }
  expect(outputs[0].stdout).toContain("│ abcd\n");
  for (const { stdout, stderr } of outputs) expect((stdout + stderr).replaceAll("\n", "")).not.toMatch(/\p{Control}/u);
});

test("a run goes on when its output is closed", async () => {
  const loop = createScriptedLoop({ turns: [{ hold: true }, {}] });
  const running = loop.start(["run", "loop", "-n", "3"]);
  await loop.reached(1);
  running.child.stdout.destroy();
  running.child.stderr.destroy();
  loop.release(1);
  expect([(await running.done).code, loop.prompts().length]).toEqual([0, 3]);
});

test("hooks get their event on stdin, in order, and one that fails or hangs is a warning", async () => {
  const note = 'cat >> "$FAKE_HOME/events"';
  const hooks = [
    { event: "iteration_end", run: note },
    { event: "session_end", run: note },
    { event: "session_start", run: "sleep 600", timeout: 0.2 },
    { event: "warning", run: "echo no >&2; exit 7" },
  ];
  const loop = createScriptedLoop({ settings: { hooks } });
  const { code, stderr } = await loop.run("-n", "1");
  expect(code).toBe(0);
  expect(loop.notes("events").map((line) => JSON.parse(line))).toEqual([
    ...loop.events("iteration_end"),
    ...loop.events("session_end"),
  ]);
  expect(stderr.trimEnd().split("\n")).toEqual([
    "warning: The session_start hook `sleep 600` failed (timed out after 0.2s).",
    "warning: The warning hook `echo no >&2; exit 7` failed (exit 7): no",
  ]);
});
