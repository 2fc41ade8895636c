import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { payloadSchemas } from "../../src/meter/events.js";
import { createSandbox, loopFile, packageRoot } from "../support/sandbox.js";
import { createScriptedLoop } from "../support/scripted-loop.js";

test("--version prints the package's version", async () => {
  const { version } = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8"));
  expect(await createSandbox().ralph("--version")).toMatchObject({ code: 0, stdout: `${version}\n` });
});

test.each([false, true])("a scaffolded loop runs as written (git: %s)", async (git) => {
  const sandbox = createScriptedLoop({ git });
  expect((await sandbox.ralph("scaffold", "my loop")).code).toBe(0);
  expect(await sandbox.ralph("run", "my loop", "-n", "2", "--focus", "src/auth")).toMatchObject({
    code: 0,
    stderr: "",
  });
  expect(sandbox.prompts()).toEqual([expect.stringContaining("src/auth"), expect.stringContaining("iteration 2")]);
  expect((await sandbox.ralph("scaffold", "my loop")).code).toBe(2);
});

test("--json prints the journal's events and nothing else, each true to its schema", async () => {
  const loop = createScriptedLoop({
    git: true,
    settings: { tags: { a: "file", b: "file" }, verify: "false", gates: { G1: "true" }, colour: "red" },
  });
  const { stdout, stderr, report } = await loop.run("-n", "1", "--json", "--tag", "b=flag=1");
  const events = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(events).toEqual(loop.events());
  for (const { eventType, payload } of events) expect(payloadSchemas[eventType].parse(payload)).toEqual(payload);
  expect([events[0].payload.format, events.at(-1).eventType, report.tags]).toEqual([
    1,
    "session_end",
    { a: "file", b: "flag=1" },
  ]);
  expect(stderr).toMatch(/^warning: .*RALPH.md:\d+: .*colour/);
});

test.each([
  [["--focus", "a", "--depth=b"], "a|b|"],
  [["a", "b"], "a|b|"],
  [["--focus", "a", "b", "-sn1"], "a|b|"],
  [["-lfinal", "a", "--depth", "b"], "a|b|"],
  [["--arg", "depth=b=c", "--", "--a"], "--a|b=c|"],
  [["--focus", "--json", "--model", "mine"], "--json||mine"],
])("args come as %j", async (words, prompt) => {
  const body = "{{ args.focus }}|{{ args.depth }}|{{ args.model }}";
  const loop = createScriptedLoop({ settings: { args: ["focus", "depth", "timeout"] }, body });
  await loop.ralph("run", "-n", "1", "loop", "--timeout", "60", ...words);
  expect(loop.prompts()).toEqual([prompt]);
});

test("--help after a loop's name lists its args too, unless it is one of them", async () => {
  const sandbox = createSandbox({
    files: {
      "loop/RALPH.md": loopFile({ args: [{ name: "focus", description: "Where to look" }] }),
      "desk/RALPH.md": loopFile({ agent: "cat", args: ["help"] }),
    },
  });
  expect((await sandbox.ralph("run", "loop", "-h")).stdout).toMatch(/^Usage.*args of loop:\n {2}--focus {2}Where to/s);
  expect(await sandbox.ralph("run", "absent", "--help")).toMatchObject({ code: 0, stderr: "" });
  expect((await sandbox.json("check", "desk", "--help", "me")).args).toEqual({ help: "me" });
});

test("before the loop's name, a flag is ralph's own", async () => {
  const loop = createScriptedLoop({ body: "[{{ args.model }}]" });
  const { stdout } = await loop.ralph("run", "--model", "opus", "loop", "-n", "1");
  expect([loop.prompts(), stdout]).toEqual([["[]"], expect.stringContaining("--model opus")]);
});

test("--cwd names the project, and RALPH_AGENT the agent of a file with no frontmatter", async () => {
  const sandbox = createSandbox({
    files: { "loop/RALPH.md": "Hello", "work/keep": "" },
    env: { RALPH_AGENT: "tee prompt" },
  });
  expect((await sandbox.ralph("run", "loop/RALPH.md", "--work-dir", "work", "--max-iterations", "1")).code).toBe(0);
  expect(sandbox.read("work/prompt")).toBe("Hello");
});

test.each([
  [{}, ["--focsu", "x"], "Unknown flag --focsu. Did you mean --focus?"],
  [{}, ["--max-ussd", "5"], "Unknown flag --max-ussd. Did you mean --max-usd?"],
  [{}, ["--pretty", "--no-keep-workspace"], "ralph never deletes a workspace. Leave out --no-keep-workspace."],
  [{}, ["--focus"], "--focus needs a value"],
  [{}, ["--focus", "--max-usd", "5"], "--focus needs a value before --max-usd."],
  [{}, ["--stop-on-error=true", "-n", "1"], "--stop-on-error takes no value."],
  [{}, ["-n", "0"], "Expected a whole number above 0."],
  [{}, ["--max-usd", "lots"], "Expected an amount of US dollars"],
  [{}, ["--timeout", "5x"], "Expected seconds, or a duration"],
  [{}, ["--until", "25:00"], "Expected a local time"],
  [{}, ["--cwd", "nowhere"], "nowhere is not a directory."],
  [{}, ["--cwd", "loop/RALPH.md/below"], "below is not a directory."],
  [{}, ["--verify", "echo 'open"], "--verify: "],
  [{ agent: "no-such-agent -p" }, [], 'loop/RALPH.md:3: the agent "no-such-agent" was not found on PATH. Install it'],
  [{ agent: undefined }, [], "no agent is named."],
  [{ args: [{ name: "focus", required: true }] }, [], "Pass --focus VALUE."],
  [{ iterations: "many" }, [], "loop/RALPH.md:"],
  [{ stall: 3 }, [], "stall needs snapshots, and the project is not in a git work tree. Run `git init`"],
  [{ stories: "prd.json" }, [], "the stories file prd.json is neither"],
])("%j with %j is refused in one message, and starts nothing", async (settings, flags, message) => {
  const loop = loopFile({ agent: "touch started", args: ["focus"], commands: { mark: "touch started" }, ...settings });
  const sandbox = createSandbox({ files: { "loop/RALPH.md": loop } });
  const { code, stdout, stderr } = await sandbox.ralph("run", "loop", ...flags);
  expect([code, stdout, sandbox.exists("started"), await sandbox.json("runs", "--all")]).toEqual([2, "", false, []]);
  expect(stderr).toContain(message);
  expect(stderr).toMatch(/^error: [^\n]+\n$/);
});

test("a RALPH_HOME that cannot be written is refused with the fix", async () => {
  const loop = createScriptedLoop({ files: { file: "" } });
  const { code, stderr } = await loop.start(["run", "loop"], { env: { RALPH_HOME: loop.path("file/state") } }).done;
  expect([code, stderr]).toEqual([2, expect.stringContaining("set RALPH_HOME to a folder that you can write to")]);
});
