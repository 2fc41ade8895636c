import { expect, test } from "vitest";
import { night, writeRun } from "../../server/sample-runs.js";
import { KEYS, openShell, startInTerminal } from "../../support/terminal.js";
import { createStage } from "./stage.js";

/** A run in another process, whose agent is at work. */
async function startElsewhere(stage) {
  stage.cue(1, { say: "Said before." });
  const running = stage.sandbox.start(["run", "tidy"]);
  await expect.poll(async () => (await stage.sandbox.ralph("logs")).stdout).toContain("Said before.");
  return running;
}

test("attaches to a run, steers it, and leaves it running on q", async () => {
  const stage = createStage();
  await startElsewhere(stage);
  const terminal = startInTerminal(stage.sandbox, ["watch"]);
  await terminal.shows(/last spoke ≥\d+s ago[\s\S]*Said before\.[\s\S]*q leave/);
  stage.cue(1, { say: "Said after." });
  await terminal.shows("Said after.");

  terminal.press("n", "From afar", KEYS.enter);
  await terminal.shows("Note for the next prompt: From afar");
  terminal.press("q");
  expect((await terminal.done).code).toBe(0);
  expect(terminal.isRestored()).toBe(true);

  stage.finish(1);
  await expect.poll(() => stage.prompt(2)).toContain("From afar");
});

test("keeps a finished run on screen, in the order in which things happened", async () => {
  const stage = createStage({ iterations: 1 });
  stage.cue(1, { say: "All tidy." });
  stage.finish(1);
  await stage.sandbox.ralph("run", "tidy");
  const terminal = startInTerminal(stage.sandbox, ["watch"]);
  await terminal.shows(/✓ Out of iterations[\s\S]*All tidy\.[\s\S]*The limit of 1 iteration is reached\./);

  terminal.press("p");
  await terminal.shows("The run is over, so there is nothing to steer.");
  terminal.press(KEYS.ctrlC);
  await terminal.done;
  expect(terminal.isRestored()).toBe(true);
});

test("says when the run's process is gone", async () => {
  const stage = createStage();
  const { child } = await startElsewhere(stage);
  const terminal = startInTerminal(stage.sandbox, ["watch"]);
  await terminal.shows("Agent working");
  child.kill("SIGKILL");
  await terminal.shows(/✗ Crashed · ralph resume[\s\S]*1 interrupted/);

  terminal.child.kill("SIGTERM");
  await terminal.done;
  expect(terminal.isRestored()).toBe(true);
});

test("Ctrl+Z suspends the watcher, and fg brings it back", async () => {
  const stage = createStage();
  await startElsewhere(stage);
  const shell = await openShell(stage.sandbox);
  shell.press("ralph watch\r");
  await shell.shows("Agent working");
  shell.press(KEYS.ctrlZ);
  await shell.shows(/(Stopped|Suspended)[\s\S]*ready>/);
  expect(shell.isRestored()).toBe(true);

  shell.press("fg\r");
  await shell.shows("Said before.");
  shell.press("q");
  await expect.poll(shell.isRestored).toBe(true);
});

test("takes up a run again when it is resumed, and tells nothing twice", async () => {
  const stage = createStage();
  const { child } = await startElsewhere(stage);
  const terminal = startInTerminal(stage.sandbox, ["watch"]);
  await terminal.shows("Agent working");
  child.kill("SIGKILL");
  await terminal.shows("Crashed");

  stage.cue(2, { say: "Said after." });
  stage.sandbox.start(["resume"]);
  await terminal.shows(/Agent working[\s\S]*resumed[\s\S]*Said after\./);
  expect(terminal.screen().match(/resumed/g)).toHaveLength(1);
});

test("a run that was posted here cannot be steered or edited, and says so", async () => {
  const { sandbox } = createStage();
  writeRun(sandbox.ralphHome, night({ iterations: 1, ended: false }), null);
  const terminal = startInTerminal(sandbox, ["watch", "night"]);
  await terminal.shows("q leave");
  terminal.press("S");
  await terminal.shows("Steer it where it runs.");
  terminal.press("e");
  await terminal.shows("Edit it where it runs.");
});
