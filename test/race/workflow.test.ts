import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { cliPath, createSandbox, packageRoot } from "../support/sandbox.js";
import { CLAUDE, createProject } from "./project.js";

const workflow = parse(readFileSync(join(packageRoot, "templates/race-workflow.yml"), "utf8"));

/** A git repository that npm can install offline, and that brings one program. */
function createPackage(name, script) {
  const manifest = JSON.stringify({ name: `stand-in-${name}`, version: "1.0.0", bin: { [name]: "program" } });
  return createSandbox({ git: true, files: { "package.json": manifest, program: script } }).project;
}

/** Runs a job's shell steps as a runner does, and moves its artifacts through a folder. */
async function runJob(name, machine, { artifacts, values, env = {} }) {
  const temp = join(machine.root, "temp");
  const known = { ...values, "runner.temp": temp };
  const fill = (text) => text.replace(/\$\{\{ (.*?) \}\}/g, (_, key) => known[key] ?? expect.fail(`${key} is not set`));
  const fillAll = (texts = {}) =>
    Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, fill(String(text))]));
  const base = {
    ...machine.env,
    ...{ RUNNER_TEMP: temp, GITHUB_STEP_SUMMARY: join(machine.home, "summary.md"), CI: "true" },
    ...{ npm_config_prefix: join(machine.root, "global"), npm_config_offline: "true", npm_config_audit: "false" },
    PATH: `${join(machine.root, "global/bin")}:${dirname(process.execPath)}:${process.env.PATH}`,
    ...fillAll(workflow.env),
    ...env,
  };
  mkdirSync(temp);
  for (const step of workflow.jobs[name].steps) {
    const { name: artifact, pattern, path } = fillAll(step.with);
    if (step.uses?.includes("upload-artifact")) cpSync(path, join(artifacts, artifact), { recursive: true });
    if (step.uses?.includes("download-artifact")) {
      const names = artifact
        ? [artifact]
        : readdirSync(artifacts).filter((one) => one.startsWith(pattern.slice(0, -1)));
      for (const one of names) cpSync(join(artifacts, one), path, { recursive: true });
    }
    if (step.run === undefined) continue;
    const options = { cwd: machine.project, env: { ...base, ...fillAll(step.env) } };
    await promisify(execFile)("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", step.run], options);
  }
}

test("the workflow packs ralph from git, runs a job for each model, and ranks them in the summary", async () => {
  const source = `git+file://${createPackage("ralph", `#!/bin/sh\nexec node "${cliPath}" "$@"\n`)}`;
  const artifacts = createSandbox().project;
  const values = {
    "vars.RALPH_SOURCE": source,
    "inputs.loop": "loop",
    "inputs.max_usd": "5",
    "secrets.ANTHROPIC_API_KEY": "",
  };
  const env = { AGENT_PACKAGES: createPackage("claude", CLAUDE) };
  const work = '[ "$model" = usd1 ] || echo "$model" > answer.txt';
  await runJob("pack", createSandbox(), { artifacts, values });

  const jobs = await Promise.allSettled(
    ["usd1", "claude:usd2", "claude:"].map((model, index) => {
      const matrix = { "matrix.model": model, "strategy.job-index": index };
      return runJob("run", createProject({ work }), { artifacts, values: { ...values, ...matrix }, env });
    }),
  );
  expect(jobs.map(({ reason }) => reason?.stderr)).toEqual([
    undefined,
    undefined,
    expect.stringContaining("names no model"),
  ]);

  const last = createProject();
  await runJob("compare", last, { artifacts, values });
  expect(last.read("../home/summary.md")).toMatch(
    /\| 1 \| claude:usd2 \| \w+ \| done \| \\\$2\.00 .*\n\| 2 \| usd1 \| \w+ \| max\\_iterations/,
  );
  const results = join(artifacts, "results-1");
  last.git(
    "apply",
    join(
      results,
      readdirSync(results).find((file) => file.endsWith(".patch")),
    ),
  );
  expect(last.read("answer.txt")).toBe("usd2\n");
});

test("the workflow says what to set when no source for ralph is named", async () => {
  const job = runJob("pack", createSandbox(), { artifacts: "", values: { "vars.RALPH_SOURCE": "" } });
  await expect(job).rejects.toMatchObject({
    stdout: expect.stringContaining("Set the repository variable RALPH_SOURCE"),
  });
});
