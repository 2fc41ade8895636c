import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { FORMAT_VERSION } from "../../src/store/journal.js";
import { createSandbox } from "../support/sandbox.js";

// Each recording is a whole run as a release stored it, with its project and the report that it gave then.
// They are never recorded again: a later version must open them as they are.
const formats = Array.from({ length: FORMAT_VERSION }, (_, index) => index + 1);

function unpack(format) {
  const sandbox = createSandbox();
  const text = readFileSync(join(import.meta.dirname, `recorded/format-${format}.json`), "utf8");
  const { files, report } = JSON.parse(text.replaceAll("{ROOT}", sandbox.root));
  for (const [name, content] of Object.entries(files)) {
    const path = join(sandbox.root, name);
    mkdirSync(content === null ? path : dirname(path), { recursive: true });
    if (content !== null) writeFileSync(path, content.base64 ? Buffer.from(content.base64, "base64") : content);
  }
  sandbox.git("init", "--quiet");
  sandbox.commit();
  return { sandbox, report };
}

test.each(formats)("a run of format %i opens whole", async (format) => {
  const { sandbox, report } = unpack(format);
  expect(await sandbox.json("report")).toMatchObject(report);
  expect((await sandbox.ralph("logs", "3")).stdout).toBe("Turn 3\n");
  expect((await sandbox.ralph("diff", "3")).stdout).toContain("+three();");
  expect((await sandbox.json("export")).sessionMetrics.totalIterations).toBe(3);
});

test.each(formats)("a run of format %i resumes, with its lines and its spend", async (format) => {
  const { sandbox, report } = unpack(format);
  expect((await sandbox.ralph("resume", "-n", "4")).code).toBe(0);
  const { stopReason, gained, iterations } = await sandbox.json("report");
  expect([stopReason, gained.vloc]).toEqual(["done", 4]);
  expect(iterations.slice(0, 3)).toMatchObject(report.iterations);
});
