import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { RunStore } from "../../../src/store/store.js";
import { KEYS, openShell } from "../../support/terminal.js";
import { createStage, LOOP } from "./stage.js";

test("says which iteration will take a good edit, until it has", async () => {
  const stage = createStage();
  const terminal = await stage.run();
  const { sandbox } = stage;
  sandbox.write({ "tidy/saved": sandbox.read(LOOP).replace("Tidy up.", "Sweep the floor.") });
  renameSync(sandbox.path("tidy/saved"), sandbox.path(LOOP));
  await terminal.shows("RALPH.md is valid. Iteration 2 will take the edit.");

  stage.finish(1);
  await terminal.shows("Now on revision 2 of the prompt");
  await terminal.hides("will take the edit");
  await expect.poll(() => stage.prompt(2)).toContain("Sweep the floor.");
});

test("shows a broken edit with its line until it is mended, and keeps the last good prompt", async () => {
  const stage = createStage();
  const terminal = await stage.run();
  stage.save({ iterations: "many" }, "Never sent.");
  await terminal.shows(/✗ RALPH\.md:4: .*iterations[\s\S]*The last good prompt stays in use\./);

  stage.finish(1);
  await expect.poll(() => stage.prompt(2)).toContain("Tidy up.");
  stage.save();
  await terminal.shows("RALPH.md is valid.");
  expect(terminal.screen()).not.toContain("last good prompt");
});

test("holds a frontmatter edit until r applies it", async () => {
  const stage = createStage({ iterations: 5 });
  const terminal = await stage.run();
  terminal.press("r");
  await terminal.shows("No frontmatter edit is waiting.");

  stage.save({ iterations: 9 });
  await terminal.shows(/Frontmatter is waiting \(r applies it\): iterations.*5.*9/);
  stage.finish(1);
  await terminal.shows("iteration 2 of 5");

  terminal.press("r");
  await terminal.shows(/✎ The frontmatter will apply before the next[\s\S]*iteration\./);
  stage.finish(2);
  await terminal.shows("iteration 3 of 9");
  await terminal.hides("Frontmatter is waiting");
});

const EDITOR = '#!/bin/sh\nprintf "Add a line: "\nread line\necho "$line" >> "$1"\n';

test("e hands the terminal to the editor while the run goes on", async () => {
  const stage = createStage({}, { files: { editor: EDITOR } });
  const terminal = await stage.run({ env: { EDITOR: stage.sandbox.path("editor") } });
  terminal.press("e");
  await terminal.shows("Add a line:");
  expect(terminal.isRestored()).toBe(true);

  stage.cue(1, { say: "Said meanwhile." });
  stage.finish(1);
  await expect.poll(() => stage.prompt(2)).not.toBe("");
  expect(terminal.screen()).toMatch(/^Add a line:\s*$/);

  terminal.press("Stop sweeping.\r");
  await terminal.shows("Iteration 3 will take the edit.");
  await terminal.shows("Said meanwhile.");
  expect(stage.sandbox.read(LOOP)).toMatch(/Stop sweeping\.\n$/);
});

test("a run that ends under the editor keeps its summary until the editor is closed", async () => {
  const stage = createStage({ iterations: 1 }, { files: { editor: EDITOR } });
  const terminal = await stage.run({ env: { EDITOR: stage.sandbox.path("editor") } });
  terminal.press("e");
  await terminal.shows("Add a line:");
  stage.finish(1);
  await expect.poll(async () => (await stage.sandbox.json("report")).stopReason).toBe("max_iterations");
  expect(terminal.screen()).toMatch(/^Add a line:\s*$/);

  terminal.press("Late.\r");
  expect((await terminal.done).code).toBe(0);
  expect(terminal.scrollback()).toContain("$0.25");
  expect(terminal.isRestored()).toBe(true);
});

test("says so when the editor cannot be started", async () => {
  const terminal = await createStage().run({ env: { EDITOR: "no-such-editor" } });
  terminal.press("e");
  await terminal.shows(/Agent working[\s\S]*› .*no-such-editor/);
});

test("SIGTERM ends the editor together with ralph", async () => {
  const editor = '#!/bin/sh\necho "Editing as $$."\nread line\n';
  const stage = createStage({}, { files: { editor } });
  const terminal = await stage.run({ env: { EDITOR: stage.sandbox.path("editor") } });
  terminal.press("e");
  await terminal.shows(/Editing as \d+\./);
  const pid = Number(/\d+/.exec(terminal.screen()));
  terminal.child.kill("SIGTERM");
  expect((await terminal.done).code).toBe(143);
  expect(() => process.kill(pid, 0)).toThrow("ESRCH");
  expect(terminal.isRestored()).toBe(true);
});

test("Ctrl+Z and Ctrl+C in the editor neither suspend nor stop the run", async () => {
  const stage = createStage({}, { files: { editor: EDITOR } });
  const shell = await openShell(stage.sandbox, { env: { EDITOR: stage.sandbox.path("editor") } });
  shell.press("ralph run tidy\r");
  await shell.shows("Agent working");
  shell.press("e");
  await shell.shows("Add a line:");
  shell.press(KEYS.ctrlZ, KEYS.ctrlC);
  await shell.shows("Agent working");
  stage.finish(1);
  await shell.shows(/iteration 2[\s\S]*Agent working/);
  expect(shell.screen()).not.toContain("The editor");

  const store = new RunStore(stage.sandbox.ralphHome);
  process.kill(store.folder(store.ids()[0]).readOwner().pid, "SIGINT");
  await shell.shows("Stopping after this iteration.");
});
