import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { createSandbox } from "../support/sandbox.js";
import { CLIS } from "./rig/clis.js";

test.each(["claude", "opencode"])("%s: does the work of a spec that init wrote", { timeout: 600_000 }, async (name) => {
  const script = JSON.stringify([{ run: ["echo two >> current.md"], say: "It has two lines now." }]);
  const files = { "notes.md": "one\n", "gate.sh": '#!/bin/sh\ngrep -q two "$1"\n', "script.json": script };
  const sandbox = createSandbox({ files });
  const spec = ["--input", "notes.md", "--gate", "gate.sh", "--output", "goal.yaml", "--model", CLIS[name].model];
  await sandbox.ralph("init", "--template", name, ...spec);

  const isolate = [
    join(import.meta.dirname, "rig/isolate.js"),
    "--agent",
    name,
    "--script",
    sandbox.path("script.json"),
  ];
  const ralph = ["ralph", "run", "goal.yaml", "--workspace-root", "space"];
  await promisify(execFile)(process.execPath, [...isolate, "--scratch", sandbox.root, "--", ...ralph], {
    cwd: sandbox.project,
  });

  expect([sandbox.read("notes.md"), sandbox.read("space/current.md")]).toEqual(["one\n", "one\ntwo\n"]);
  expect(await sandbox.json("report")).toMatchObject({
    stopReason: "done",
    iterations: [{ agent: name, outcome: "succeeded" }],
    tokens: { ...JSON.parse(sandbox.read("../served.json")), estimated: false },
  });
});
