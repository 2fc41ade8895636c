import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { findLoopFile, listLoopFiles } from "../../src/loop/find.js";
import { createSandbox } from "../support/sandbox.js";

function createPlaces(...files) {
  const sandbox = createSandbox({ files: Object.fromEntries(files.map((file) => [file, "Work."])) });
  const { project, home, path } = sandbox;
  return { path, places: { cwd: project, project, home, searchPath: `/nowhere::${path("../shelf")}` } };
}

test("a name is looked up in the project, then at home, then on the search path", () => {
  const shelves = [".", ".agents/ralphs", "ralphs", "../home/.agents/ralphs", "../shelf"];
  const origins = ["project", "project", "project", "home", "path"];
  const { path, places } = createPlaces(...shelves.map((shelf) => `${shelf}/mend/RALPH.md`));
  for (const [index, shelf] of shelves.entries()) {
    const file = path(`${shelf}/mend/RALPH.md`);
    expect(findLoopFile("mend", places)).toBe(file);
    expect(listLoopFiles(places).filter(({ name }) => name === "mend")).toEqual([
      { name: "mend", file, origin: origins[index] },
    ]);
    rmSync(file);
  }
});

test.each([
  ["my loop/", "my loop/RALPH.md"],
  ["./my loop/RALPH.md", "my loop/RALPH.md"],
  [".", "RALPH.md"],
  ["project", "RALPH.md"],
  ["plan.md", "plan.md"],
  ["~/own", "../home/own/RALPH.md"],
])("%j finds %j", (name, file) => {
  const { path, places } = createPlaces(file);
  expect(findLoopFile(name, places)).toBe(path(file));
});

test.each([
  ["mned", 'No loop "mned" was found. Did you mean "mend"?'],
  ["./mend", 'No loop "./mend" was found.'],
  ["src", '"src" has no RALPH.md.'],
  ["lower", "ralph.md:1: expected a file named RALPH.md, got ralph.md. Rename it to lower/RALPH.md."],
  ["lower/ralph.md", "Rename it to lower/RALPH.md."],
])("%j is refused", (name, message) => {
  const { places } = createPlaces("ralphs/mend/RALPH.md", "src/a.js", "lower/ralph.md");
  expect(() => findLoopFile(name, places)).toThrow(message);
});
