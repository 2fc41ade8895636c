import assert from "node:assert/strict";
import { test } from "node:test";
import { slugify } from "../src/slugify.mjs";

test("slugify", () => {
  assert.equal(slugify("Crème Brûlée, Twice!"), "creme-brulee-twice");
  assert.equal(slugify("???"), "untitled");
});
