import { expect, test } from "vitest";
import { createSandbox } from "../support/sandbox.js";

function createKimiSandbox() {
  const files = { "bin/kimi": '#!/bin/sh\necho "$1" | head -1 >> seen\n', "task.md": "Mend it.", "work/.keep": "" };
  const sandbox = createSandbox({ files });
  sandbox.env.PATH = `${sandbox.path("bin")}:${sandbox.env.PATH}`;
  return sandbox;
}

const WORDS = ["run", "--prompt", "task.md", "--work-dir", "work", "--verify-cmd"];

test("Kimi's flags run kimi in the work directory until the check passes, and not at all once it does", async () => {
  const sandbox = createKimiSandbox();
  for (const _ of ["first", "again"]) {
    expect((await sandbox.ralph(...WORDS, "test -f seen", "--max-iterations", "3")).code).toBe(0);
    expect(sandbox.read("work/seen")).toBe("--prompt=Mend it.\n");
  }
});

test("a prompt file gets ten iterations, and RALPH_AGENT in place of kimi", async () => {
  const sandbox = createKimiSandbox();
  const { code } = await sandbox.start([...WORDS, "false"], { env: { RALPH_AGENT: "echo x >> mine" } }).done;
  expect(code).toBe(1);
  expect(sandbox.read("work/mine")).toBe("x\n".repeat(10));
  expect(sandbox.exists("work/seen")).toBe(false);
});
