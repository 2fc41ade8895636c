import { expect, test } from "vitest";
import { KEYS } from "../../support/terminal.js";
import { createStage } from "./stage.js";

const outcomesOf = async ({ sandbox }) => (await sandbox.json("report")).iterations.map(({ outcome }) => outcome);

test("p pauses after the iteration, and resumes", async () => {
  const stage = createStage();
  const terminal = await stage.run();
  terminal.press("p");
  await terminal.shows("Pausing after this iteration.");
  stage.finish(1);
  await terminal.shows(/○ Paused[\s\S]*p resume /);
  expect(stage.prompt(2)).toBe("");

  terminal.press("p");
  await terminal.shows(/iteration 2 .*\n ● Agent working/);
});

test("s stops after the iteration, and q only says how to stop", async () => {
  const stage = createStage();
  const terminal = await stage.run();
  terminal.press("q");
  await terminal.shows("Press s to stop after this iteration");
  expect(terminal.screen()).not.toContain("Stopping");

  terminal.press("s");
  await terminal.shows("Stopping after this iteration.");
  stage.finish(1);
  expect((await terminal.done).code).toBe(0);
  expect(await outcomesOf(stage)).toEqual(["succeeded"]);
});

test("S stops now", async () => {
  const stage = createStage();
  const terminal = await stage.run();
  terminal.press("S");
  await terminal.done;
  expect(terminal.isRestored()).toBe(true);
  expect(await outcomesOf(stage)).toEqual(["interrupted"]);
});

test("Ctrl+C stops after the iteration, and a second one stops now", async () => {
  const terminal = await createStage().run();
  terminal.press(KEYS.ctrlC);
  await terminal.shows("Stopping after this iteration.");
  terminal.press(KEYS.ctrlC);
  expect((await terminal.done).code).toBe(130);
  expect(terminal.isRestored()).toBe(true);
});

test("n sends a note to the next prompt, and keys typed into it steer nothing", async () => {
  const stage = createStage();
  const terminal = await stage.run();
  terminal.press("n", "Dropped");
  await terminal.shows("Note › Dropped");
  terminal.press(KEYS.escape);
  await terminal.hides("Note ›");

  terminal.press("n", "Skip the wrong", KEYS.ctrlW, "docs🎉", KEYS.backspace, "?", KEYS.left);
  terminal.paste(" 日本\rand tests");
  await terminal.shows("Note › Skip the docs 日本 and tests?");
  terminal.press(KEYS.enter);
  await terminal.shows("Note for the next prompt: Skip the docs");

  stage.finish(1);
  await expect.poll(() => stage.prompt(2)).toMatch(/Skip the docs 日本\s+and tests\?/);
  expect(stage.prompt(2)).not.toContain("Dropped");
  await terminal.hides("for the next prompt");
});

test("a paste and Ctrl+Z leave the run alone", async () => {
  const stage = createStage();
  const terminal = await stage.run();
  terminal.paste("Stop, please");
  terminal.press(KEYS.ctrlZ);
  await terminal.shows("Suspending would leave the agent running");
  stage.finish(1);
  await terminal.shows(/iteration 2 .*\n ● Agent working/);
});

test("a wait shows its reason and countdown, and w skips it", async () => {
  const stage = createStage({ delay: "50m" });
  const terminal = await stage.run();
  terminal.press("w");
  await terminal.shows("There is no wait to skip.");

  stage.finish(1);
  await terminal.shows(/○ Delay · 49m \d+s left +until \d\d:\d\d:\d\d[\s\S]*w skip wait/);
  terminal.press("w");
  await terminal.shows(/iteration 2 .*\n ● Agent working/);
});

test("? lists every key", async () => {
  const terminal = await createStage().run();
  terminal.press("?");
  await terminal.shows(/Keys ─[\s\S]*Go back/);
  for (const key of ["p", "s", "S", "n", "e", "r", "w", "f", "Tab", "Enter", "Esc"]) {
    expect(terminal.screen()).toMatch(new RegExp(`^ ${key}  +[A-Z]`, "m"));
  }
  terminal.press("?");
  await terminal.shows("Activity ─");
});
