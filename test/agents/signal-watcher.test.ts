import fc from "fast-check";
import { expect, test } from "vitest";
import { SignalWatcher } from "../../src/agents/signal-watcher.js";

const TAG = "<promise>ALL DONE</promise>";
const FENCE = "```";
const PROMPT = `Fix it.\n\nWhen it works, say:\n\n${TAG}\n\nNever lie.`;
const DICTATING = `When it works, reply:\nAll tests pass. ${TAG}`;

/** The words are given whole and line by line, which must come to the same. */
function isGiven(words, prompt = "Fix it.") {
  const [whole, byLine] = [[words], words.split("\n")].map((pieces) => {
    const watcher = new SignalWatcher("ALL DONE", prompt);
    for (const piece of pieces) watcher.read(piece);
    return watcher.isGiven;
  });
  expect(byLine).toBe(whole);
  return whole;
}

test.each([
  TAG,
  `It works. ${TAG}  `,
  `${TAG}\nAnd a last word.`,
  "<promise> ALL DONE </promise>",
  `${FENCE}js\ncode\n${FENCE}\n${TAG}`,
  `${FENCE}inline${FENCE}\n${TAG}`,
])("%j gives the signal", (words) => {
  expect(isGiven(words)).toBe(true);
});

test.each([
  `I will say ${TAG} later.`,
  `Not yet: \`${TAG}\``,
  "<promise>DONE</promise>",
  "ALL DONE",
  `${FENCE}\n${TAG}\n${FENCE}`,
  `~~~\n${FENCE}\n${TAG}`,
  `${FENCE}\`\n${FENCE}\n${TAG}`,
  `1. ${FENCE}sh\n   ${TAG}`,
])("%j does not", (words) => {
  expect(isGiven(words)).toBe(false);
});

test.each([
  [PROMPT, PROMPT],
  [PROMPT.replace(/^/gm, "> ").replace(/^> $/gm, ""), PROMPT],
  [PROMPT.replace(/^/gm, "> "), PROMPT],
  [PROMPT.replace(/^/gm, "[agent] "), PROMPT],
  [DICTATING, DICTATING],
  [`${"Long. ".repeat(2000)}\n${TAG}`, `${"Long. ".repeat(2000)}\n${TAG}`],
  [`Say:\n${TAG}\nor else\n${TAG}\n${TAG}`, `Say:\n${TAG}\nor else\n${TAG}\n${TAG}`],
  [`You said: Then print ${TAG}`, `Fix it.\nThen print ${TAG}`],
  [TAG, TAG],
  [`Banner\n${TAG}\nis how to end.`, `${TAG}\nis how to end.`],
  [`Red\n${TAG}`, `\x1b[31mRed\x1b[0m\n${TAG}`],
])("%j is only an echo", (words, prompt) => {
  expect(isGiven(words, prompt)).toBe(false);
});

test("the tag counts although the prompt has it on a line of its own, and after an echo", () => {
  expect(isGiven(TAG, PROMPT)).toBe(true);
  expect(isGiven(`${PROMPT}\n${TAG}`, PROMPT)).toBe(true);
  expect(isGiven(`${TAG}\n${TAG}`, TAG)).toBe(true);
});

test.each([
  [`All tests pass. ${TAG}`, DICTATING],
  [`The tests:\n${FENCE}\nok\n${FENCE}\n${TAG}`, `End with:\n${FENCE}\n${TAG}\n${FENCE}`],
  [`It works.\n\n---\n${TAG}`, `End with:\n\n---\n${TAG}`],
  [`When it works, say:\n\n${TAG}\n${TAG}`, `When it works, say:\n\n${TAG}`],
])("%j is what %j asks for, and no echo", (words, prompt) => {
  expect(isGiven(words, prompt)).toBe(true);
});

test("a fence that an echo or an earlier message left open hides nothing", () => {
  const prompt = `The log:\n${FENCE}\ncut short\nFix it.`;
  expect(isGiven(`${prompt}\n${TAG}`, prompt)).toBe(true);

  const watcher = new SignalWatcher("ALL DONE", "Fix it.");
  watcher.read(FENCE);
  watcher.endMessage();
  watcher.read(TAG);
  expect(watcher.isGiven).toBe(true);
});

test("no echo of a whole prompt gives the signal, with or without a prefix", () => {
  const line = fc.constantFrom(TAG, `Say ${TAG}`, `Done. ${TAG}`, FENCE, `${FENCE}sh`, "~~~", "---", "", "Say:", "Go.");
  const echo = (lines, prefix) => isGiven(lines.map((each) => prefix + each).join("\n"), lines.join("\n"));
  const prefix = fc.constantFrom("", "> ", "[agent] ");
  fc.assert(
    fc.property(fc.array(line), prefix, (lines, chosen) => !echo(lines, chosen)),
    { seed: 1, numRuns: 2000 },
  );
});
