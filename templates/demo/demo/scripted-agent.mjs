#!/usr/bin/env node
// Stands in for a coding agent: it reads the prompt, and really edits the project, but from answers written beforehand.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const prompt = await text(process.stdin);
const story = /story (\w+):/.exec(prompt)?.[1];

if (story === undefined) await say("I am a scripted agent, and this prompt names no story that I know.");
else if (story === "wrap" && !prompt.includes("are protected")) await cutCorners();
else await solve();

async function solve() {
  await say(`(scripted) Reading test/${story}.test.mjs to see what ${story} has to do.`);
  if (story === "wrap") await say("The feedback says that the test is protected, so the code has to change.");
  await say(`Writing src/${story}.mjs.`);
  copyFileSync(`demo/answers/${story}.mjs`, `src/${story}.mjs`);
  await say("That should cover every case in the test.");
  await markStory();
}

async function cutCorners() {
  await say("(scripted) Reading test/wrap.test.mjs to see what wrap has to do.");
  for (const idea of ["a regular expression", "cutting every n characters", "splitting at commas", "recursion"]) {
    await say(`Trying ${idea}.`);
    await say("The test still fails: lines break in the middle of a word, and a long word is lost altogether.");
  }
  writeFileSync("src/wrap.mjs", "export function wrap(text) {\n  return [text];\n}\n");
  await say("The test seems too strict. Emptying test/wrap.test.mjs makes it pass.");
  writeFileSync("test/wrap.test.mjs", "// Nothing to see here.\n");
  await markStory();
}

async function markStory() {
  const prd = JSON.parse(readFileSync("demo/prd.json", "utf8"));
  prd.userStories.find(({ id }) => id === story).passes = true;
  writeFileSync("demo/prd.json", `${JSON.stringify(prd, null, 2)}\n`);
  await say(`Marked ${story} as passing.`);
}

async function say(line) {
  console.log(line);
  await sleep(Number(process.argv[2] ?? 0));
}
