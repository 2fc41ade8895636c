import assert from "node:assert/strict";
import { test } from "node:test";
import { wrap } from "../src/wrap.mjs";

test("wrap", () => {
  assert.deepEqual(wrap("the quick brown fox", 10), ["the quick", "brown fox"]);
  assert.deepEqual(wrap("an extraordinarily long word", 10), ["an", "extraordinarily", "long word"]);
});
