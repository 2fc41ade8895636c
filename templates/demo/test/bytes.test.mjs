import assert from "node:assert/strict";
import { test } from "node:test";
import { bytes } from "../src/bytes.mjs";

test("bytes", () => {
  assert.deepEqual([999, 1500, 2_000_000].map(bytes), ["999 B", "1.5 kB", "2 MB"]);
});
