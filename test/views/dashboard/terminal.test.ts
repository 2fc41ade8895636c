import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { KEYS, openShell, startInTerminal } from "../../support/terminal.js";
import { createStage } from "./stage.js";

test("follows a resize, from 40x12 to 160x50", async () => {
  const stage = createStage({ iterations: 9 });
  const terminal = await stage.run();
  stage.cue(1, { say: "Still here." }, { tokens: 5000 });
  await terminal.shows(/Tokens +5k/);

  terminal.resize(40, 12);
  await terminal.shows(
    /^ tidy .* 1\/9 .*\n ● Agent working.*\n cost .* tokens 5k\n Activity ─{29}\n[\s\S]*Still here\.[\s\S]*\? help$/,
  );
  terminal.press(KEYS.tab);
  await terminal.shows("› 1 running");

  terminal.resize(160, 50);
  await terminal.shows(/^ Activity ─{95} {3}Spent ─{45}$/m);
  await expect.poll(() => terminal.lines()[49]).toMatch(/^.{153}\? help$/);
});

test("wide characters, long lines and control codes leave the layout whole", async () => {
  const stage = createStage();
  const terminal = await stage.run();
  const titles = [];
  terminal.emulator.onTitleChange((title) => titles.push(title));
  const codes = "\x1b[2J\x1b[?1049l\x1b]0;title\x07\x1b[31m";
  stage.cue(1, { say: `${"x".repeat(5000)}\n${"日本語🎉👩‍👩‍👧".repeat(60)}\n${codes}plain\tend` });
  stage.cue(1, { tool: { name: "Bash", input: { command: `${codes}${"漢".repeat(200)}` } } });
  await terminal.shows(/plain +end.*\n ▸ Bash +漢+…/);

  const { active } = terminal.emulator.buffer;
  const meter = [3, 4, 5].map((row) => active.getLine(row).translateToString(true, 49).split(" ")[0]);
  expect(meter).toEqual(["Spent", "Cost", "Tokens"]);
  expect(active.type).toBe("alternate");
  expect(terminal.cellAt("plain").isFgDefault()).toBe(true);
  expect(titles).toEqual([]);
});

test("a tick of the clock rewrites only the header, and nothing clears the screen", async () => {
  const terminal = await createStage().run();
  await terminal.shows(/Agent working · [1-9]/);
  const before = { length: terminal.written.length, status: terminal.lines()[1] };
  await expect.poll(() => terminal.lines()[1]).not.toBe(before.status);
  expect(terminal.written.slice(before.length)).not.toContain("Activity");
  for (const clear of ["\x1b[2J", "\x1b[3J"]) expect(terminal.written).not.toContain(clear);
});

test.each([
  { env: {}, isPlain: false },
  { env: { NO_COLOR: "1" }, isPlain: true },
])("with $env, colour is left out: $isPlain", async ({ env, isPlain }) => {
  const terminal = await createStage().run({ env });
  expect(terminal.cellAt("●").isFgDefault()).toBe(isPlain);
});

test("the shell gets its terminal and its scrollback back", async () => {
  const stage = createStage();
  const shell = await openShell(stage.sandbox);
  shell.press('echo "ear"lier; was=$(stty -g); ralph run tidy; [ "$was" = "$(stty -g)" ] && echo "un"changed\r');
  await shell.shows("Agent working");
  shell.press("S");
  await shell.shows("unchanged");
  expect(shell.scrollback()).toContain("earlier");
});

test("SIGTERM restores the terminal", async () => {
  const terminal = await createStage().run();
  terminal.child.kill("SIGTERM");
  expect((await terminal.done).code).toBe(143);
  expect(terminal.isRestored()).toBe(true);
});

test("a terminal that is closed ends the run on record, not in a crash", async () => {
  const stage = createStage();
  const terminal = await stage.run();
  terminal.child.destroy();
  await expect.poll(async () => (await stage.sandbox.json("report")).stopReason).toBe("stopped");
});

test("a fault in the view falls back to the plain log, and the run goes on", async () => {
  const fault = `const { write } = process.stdout;
    process.stdout.write = function (text, ...rest) {
      if (!text.includes("Break now") || !text.includes("[?2026h")) {
        return write.call(this, text, ...rest);
      }
      throw new Error("a fault in painting");
    };`;
  const stage = createStage({ iterations: 2 }, { files: { "fault.cjs": fault } });
  const terminal = await stage.run({ env: { NODE_OPTIONS: "--require ./fault.cjs" } });
  stage.cue(1, { say: "Break now." });
  await terminal.shows("The dashboard failed");
  expect(terminal.isRestored()).toBe(true);

  stage.finish(1);
  stage.finish(2);
  expect((await terminal.done).code).toBe(0);
  expect(terminal.scrollback()).toMatch(/iteration 2/i);
});

test.each([
  { where: "a terminal", loadsInk: true },
  { where: "--no-tui", flags: ["--no-tui"], loadsInk: false },
  { where: "RALPH_TUI=false", env: { RALPH_TUI: "false" }, loadsInk: false },
  { where: "CI", env: { CI: "true" }, loadsInk: false },
  { where: "a pipe", isPiped: true, loadsInk: false },
])("with $where, Ink is loaded: $loadsInk", async ({ flags = [], env = {}, isPiped, loadsInk }) => {
  const { sandbox } = createStage({ agent: "true", iterations: 1 });
  // V8's coverage lists every script that a process loaded.
  const coverage = join(sandbox.root, "coverage");
  const options = { env: { ...env, NODE_V8_COVERAGE: coverage } };
  const args = ["run", "tidy", ...flags];
  const { code } = await (isPiped ? sandbox.start(args, options) : startInTerminal(sandbox, args, options)).done;

  const scripts = readdirSync(coverage)
    .flatMap((file) => JSON.parse(readFileSync(join(coverage, file), "utf8")).result)
    .filter(({ url }) => url.startsWith("file:"));
  expect(code).toBe(0);
  expect(scripts.some(({ url }) => readFileSync(fileURLToPath(url), "utf8").includes("ink-root"))).toBe(loadsInk);
});
