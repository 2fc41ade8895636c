import assert from "node:assert/strict";
import { test } from "node:test";
import { ordinal } from "../src/ordinal.mjs";

test("ordinal", () => {
  assert.deepEqual([1, 2, 3, 4, 11, 22].map(ordinal), ["1st", "2nd", "3rd", "4th", "11th", "22nd"]);
});
