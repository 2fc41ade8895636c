import fc from "fast-check";
import { expect, test } from "vitest";
import { findUnsetNames, renderPrompt } from "../../src/loop/render.js";
import { parseTemplate } from "../../src/loop/template.js";
import { readYaml } from "./support.js";

const values = {
  commands: { "git-log": "<a> & {{ args.x }}", 123: "digits", this: "self" },
  args: { x: "X", empty: "" },
  name: "mend",
  directory: "/p/mend",
  file: "/p/mend/RALPH.md",
  iteration: 1,
  maxIterations: 2,
  feedback: "",
  story: { id: "S-1", title: "Pay", description: "By card", criteria: ["a", "b"], priority: 1, marked: false },
};
const render = (body, others = {}) => renderPrompt(body, { ...values, ...others });

test.each([
  ["{{ commands.git-log }}", "<a> & {{ args.x }}"],
  ["{{commands.123}} {{commands.this}}", "digits self"],
  ["{{ ralph.name }} {{ ralph.dir }} {{ current_file }}", "mend /p/mend /p/mend/RALPH.md"],
  ["{{ralph.iteration}}{{ralph.max_iterations}}{{current_iteration}}{{max_iterations}}", "1212"],
  ["{{story.id}} {{story.title}} {{story.description}}\n{{story.criteria}}", "S-1 Pay By card\n- a\n- b"],
  ["[{{ args.no }}{{ args.constructor }}{{ commands.__proto__ }}{{ ralph.no }}]", "[]"],
  ['{"a":{{ args.x }}} C:\\{{ args.x }} {{{ args.x }}}', '{"a":X} C:\\X {X}'],
  ["{{#if args.x}}a{{else}}b{{/if}}{{#unless args.empty}}c{{/unless}}", "ac"],
  ["{{#if args.empty}}a{{else if story}}b{{else}}c{{/if}}", "b"],
  ["a\n{{#if args.x}}\n  b\n{{else}}\nc\n{{/if}}\nd", "a\n  b\nd"],
  ["{{#if args.x}}{{#if user}}a{{else}}b{{/if}}{{else}}c{{/if}}", "{{#if user}}a{{else}}b{{/if}}"],
  ["{{#each list}}{{#if args.x}}a{{/if}}{{else}}b{{/each}}", "{{#each list}}a{{else}}b{{/each}}"],
])("%j renders as %j", (body, prompt) => {
  expect(render(body)).toBe(prompt);
});

test("no limit and no story are empty", () => {
  expect(render("[{{ max_iterations }}{{ story.criteria }}]", { maxIterations: null, story: null })).toBe("[]");
});

test.each([
  ["{{ ralph.feedback }} Work.", "Mend it. Work."],
  ["Work.", "Work.\n\nMend it."],
  ["Work.{{#if ralph.feedback}} Look below.{{/if}}", "Work. Look below.\n\nMend it."],
  ["Work.{{#if args.empty}}{{ ralph.feedback }}{{/if}}", "Work.\n\nMend it."],
])("feedback reaches the agent once through %j", (body, prompt) => {
  expect(render(body, { feedback: "Mend it." })).toBe(prompt);
});

const fragments = [
  ...["{{", "}}", "{", "}", "\\", "\0", "\n", " ", "\t", "\u2028", "~", "$&", "{{!-- a --}}", "{{> part}}"],
  ...["${{ secrets.A }}", "{{.State}}", "{{ color: 'red' }}", "{{#each a}}", "{{/each}}", "{{else}}", "{{/if}}"],
];
const textOf = (...more) =>
  fc
    .array(fc.oneof(fc.constantFrom(...fragments, ...more), fc.string({ unit: "binary", maxLength: 3 })), {
      maxLength: 20,
    })
    .map((parts) => parts.join(""));

test("foreign text is unchanged, around a placeholder and inside its value", () => {
  const property = fc.property(textOf(), textOf("{{ args.x }}"), textOf(), (before, x, after) => {
    expect(render(`${before}{{ args.x }}${after}`, { args: { x } })).toBe(before + x + after);
  });
  fc.assert(property, { seed: 2, numRuns: 500 });
});

test("every body without a fault renders", () => {
  const tags = ["{{#if args.x}}", "{{#unless story}}", "{{/unless}}", "{{else if args.y}}", "{{/if}}", "{{else}}"];
  const body = fc.array(fc.constantFrom(...tags, "{{#if a}}", "{{#each a}}", "{{/each}}", "\n", "a"), { maxLength: 8 });
  const property = fc.property(body, (parts) => {
    fc.pre(parseTemplate(parts.join("")).fault === null);
    expect(render(`${parts.join("")}end`)).toMatch(/end$/);
  });
  fc.assert(property, { seed: 2, numRuns: 1000 });
});

test("a body at the limits renders", () => {
  expect(render(`${"{{#if args.x}}".repeat(100)}a${"{{/if}}".repeat(100)}`)).toBe("a");
  expect(render("a {{args.x}} ".repeat(5000))).toBe("a X ".repeat(5000));
});

test("names that nothing fills are reported", () => {
  const { loop } = readYaml(
    "commands: { tests: 'ls {{ args.dir }} {{ ralph.dir }}' }\nargs: { focus: , depth: 2 }",
    "{{commands.test}} {{commands.tests}} {{args.focus}} {{args.depth}} {{ralph.iteraton}} {{story.id}} {{other}}",
  );
  expect(findUnsetNames(loop)).toEqual([
    "{{ commands.test }} is empty: no command has that name. Did you mean commands.tests?",
    "{{ args.focus }} is empty: --focus is not given.",
    "{{ ralph.iteraton }} is empty: ralph has no such value. Did you mean ralph.iteration?",
    "{{ story.id }} is empty: the loop has no stories.",
    "{{ args.dir }} is empty: --dir is neither declared nor given.",
    "{{ ralph.dir }} stays as written in a command line, where only args are filled in.",
  ]);
});
