import { onTestFinished } from "vitest";
import { CheckRunner } from "../../src/gates/check-runner.js";
import { Supervisor } from "../../src/process/supervisor.js";
import { createSandbox } from "../support/sandbox.js";

/** A scratch project with the tools that the runner hands to its checks. */
export function createWorkbench(files = {}) {
  const sandbox = createSandbox({ files });
  const launcher = new Supervisor({ environment: sandbox.env });
  onTestFinished(() => launcher.close());
  const env = {};
  const resolve = (line) => {
    const [file, ...args] = /^[\w ./=:-]+$/.test(line) ? line.split(" ") : ["sh", "-c", line];
    return { file, args, cwd: sandbox.project, env: { ...env } };
  };
  return { sandbox, env, launcher, resolve, checks: new CheckRunner({ launcher, resolve }) };
}
