import { expect, test } from "vitest";
import { argNamesOf, bindArgs } from "../../src/loop/args.js";
import { faultOf, readYaml } from "./support.js";

const yaml = `agent: cat {{ args.file }}
verify: test {{ args.limit }}
args:
  - focus
  - { name: goal, required: true, description: What to reach }
  - { name: depth, default: 2 }`;
const load = () => readYaml(yaml, "{{ args.depth }} {{#if args.extra}}a{{/if}}").loop;

test("declared args come first, then those that are only used", () => {
  expect(argNamesOf(load())).toEqual(["focus", "goal", "depth", "extra", "file", "limit"]);
});

test("positionals fill the declared args that were not named, and defaults fill the rest", () => {
  const loop = load();
  const bound = bindArgs(loop, { named: { focus: "a", extra: "b" }, positional: ["c"] });
  expect(bound.settings.argValues).toEqual({ focus: "a", goal: "c", depth: "2", extra: "b" });
  expect(loop.settings.argValues).toEqual({ depth: "2" });
});

test.each([{}, { goal: "" }])("a required arg without a value is reported at its line: %j", (named) => {
  expect(faultOf(() => bindArgs(load(), { named, positional: [] }))).toBe(
    '6: the required arg "goal" (What to reach) has no value. Pass --goal VALUE.',
  );
});

test("an unknown name is refused with the nearest", () => {
  expect(() => bindArgs(load(), { named: { focsu: "a" }, positional: [] })).toThrow(
    'loop has no arg "focsu". Did you mean --focus?',
  );
});

test("a positional too many is refused", () => {
  expect(() => bindArgs(load(), { named: {}, positional: [..."abcd"] })).toThrow(
    'Unexpected value "d": loop has 3 declared args to fill.',
  );
});
