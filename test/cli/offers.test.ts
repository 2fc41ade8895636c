import { expect, test } from "vitest";
import { createSandbox, loopFile } from "../support/sandbox.js";

const FILES = {
  "mine/RALPH.md": loopFile({ agent: "true", description: "Two\nlines", args: ["focus"] }),
  "mangled/RALPH.md": loopFile({ iterations: 0 }),
  "other/ralphs/theirs/RALPH.md": "Work.",
};

test.for([
  ["sca", ["scaffold"]],
  ["__", []],
  ["--v", ["--version"]],
  ["help sca", ["scaffold"]],
  ["run m", ["mangled", "mine"]],
  ["run -n 3 --stop-on-error fix-", ["fix-lint", "fix-tests"]],
  ["check -C other th", ["theirs"]],
  ["run mine --fo", ["--focus"]],
  ["run mangled --max-u", ["--max-usd"]],
  ["run mine --focus m", []],
  ["run --prompt m", []],
  ["run --agent cod", ["codex"]],
  ["export --format=c", ["--format=csv"]],
  ["completion ", ["bash", "zsh", "fish"]],
  ["nothing ", []],
])("`ralph %s` is offered %j", async ([line, values]) => {
  const { code, stdout } = await createSandbox({ files: FILES }).ralph("__complete", "--", ...line.split(" "));
  expect([code, stdout.match(/^[^\t\n]+/gm) ?? []]).toEqual([0, values]);
});

test("a run is offered by its short id, and a loop with its description on one line", async () => {
  const sandbox = createSandbox({ files: FILES });
  await sandbox.ralph("run", "mine", "-n", "1");
  const { id } = await sandbox.json("report");
  const offers = async (...words) => (await sandbox.ralph("__complete", "--", ...words)).stdout;
  expect(await offers("compare", "a.json", "")).toBe(`${id.slice(0, 8)}\tmine, max_iterations\n`);
  expect(await offers("run", "mi")).toBe("mine\tTwo lines\n");
});
