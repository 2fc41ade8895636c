import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "./support/sandbox.js";

const CORE = ["process", "meter", "loop", "agents", "workspace", "gates", "store"];

/** docs/architecture.md has the same table. Besides these, anything may import text/, and types from loop/ and meter/. */
const MAY_IMPORT = {
  text: [],
  process: [],
  meter: [],
  loop: ["process"],
  agents: ["process", "meter"],
  workspace: ["process"],
  gates: ["process", "workspace"],
  store: ["process", "meter"],
  runner: CORE,
  views: ["meter", "store"],
  server: ["meter", "store", "workspace", "views"],
  app: [...CORE, "runner", "views", "server"],
  cli: [...CORE, "runner", "views", "server", "app"],
};

const source = join(packageRoot, "src");
const files = readdirSync(source, { recursive: true })
  .filter((path) => /\.tsx?$/.test(path))
  .map((path) => ({ path, folder: path.split("/")[0], text: readFileSync(join(source, path), "utf8") }));

function importsOf({ path, text }) {
  const statements = /^(?:import|export) (type )?[^;]*?from "([^"]+)";|import\("([^"]+)"\)/gm;
  return [...text.matchAll(statements)].map(([, isType, fixed, dynamic]) => {
    const name = fixed ?? dynamic;
    return {
      name,
      isType: isType !== undefined,
      folder: name.startsWith(".") ? normalize(join(dirname(path), name)).split("/")[0] : null,
    };
  });
}

test("imports point one way", () => {
  expect([...new Set(files.map(({ folder }) => folder))].sort()).toEqual(Object.keys(MAY_IMPORT).sort());
  const strays = files.flatMap((file) => {
    const allowed = [null, "text", file.folder, ...MAY_IMPORT[file.folder]];
    return importsOf(file)
      .filter(({ folder, isType }) => !allowed.includes(folder) && !(isType && ["loop", "meter"].includes(folder)))
      .map(({ name }) => `${file.path} imports ${name}`);
  });
  expect(strays).toEqual([]);
  expect(files.flatMap(importsOf).length).toBeGreaterThan(files.length);
});

test("the meter does no input or output", () => {
  const modules = files
    .filter(({ folder }) => folder === "meter")
    .flatMap(importsOf)
    .filter(({ folder }) => folder === null);
  expect([...new Set(modules.map(({ name }) => name))]).toEqual(["zod"]);
});

test("the runner and the jobs never print, exit or handle signals", () => {
  const forbidden = /console\.|process\.(stdout|stderr|exit|on|once)\b/;
  expect(
    files
      .filter(({ folder, text }) => ["runner", "app"].includes(folder) && forbidden.test(text))
      .map(({ path }) => path),
  ).toEqual([]);
});
