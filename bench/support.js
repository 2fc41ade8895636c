import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const cli = join(import.meta.dirname, "../dist/cli.js");

/** Gives `work` an empty project outside git, and a clean environment with a HOME and a RALPH_HOME of its own. */
export async function withScratch(work) {
  const root = mkdtempSync(join(tmpdir(), "ralph-bench-"));
  const project = join(root, "project");
  mkdirSync(project);
  try {
    return await work({ root, project, env: { PATH: process.env.PATH, HOME: root, RALPH_HOME: join(root, "state") } });
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

/** Runs Node to its end, and gives its time and its own peak of resident memory. */
export function runNode(args, options) {
  // Unlike this figure, `maxRSS` starts from the size of the parent process.
  const preload = `data:text/javascript,import { readFileSync, writeSync } from "node:fs";
    process.on("exit", () => writeSync(3, /VmHWM:\\s+(\\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]));`;
  const startedAt = performance.now();
  const { status, output } = spawnSync(process.execPath, ["--import", preload, ...args], {
    ...options,
    stdio: ["ignore", "ignore", "pipe", "pipe"],
  });
  if (status !== 0) throw new Error(`node ${args.join(" ")} exited with ${status}: ${output[2]}`);
  return { megabytes: Number(output[3]) / 1024, milliseconds: performance.now() - startedAt };
}
