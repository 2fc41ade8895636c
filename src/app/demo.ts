import { cpSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import type { Report } from "../meter/report-shape.js";
import { findProgram } from "../process/find-program.js";
import { packagePath } from "../text/package-path.js";
import { UserError } from "../text/user-error.js";
import { projectGit } from "../workspace/git.js";
import type { Surroundings } from "./session.js";
import { startRun } from "./start-run.js";

/** Slow enough for a person to follow. */
const WATCHED_PACE_MS = 450;

/** Runs the bundled demo loop in a scratch git project, which is left for the user to look through. */
export async function runDemo(surroundings: Surroundings, { isWatched }: { isWatched: boolean }): Promise<Report> {
  // The demo's scripts need `node`, which need not be on the PATH for ralph itself to have started.
  const PATH = [dirname(process.execPath), surroundings.environment.PATH].join(delimiter);
  const environment = { ...surroundings.environment, PATH };
  if (findProgram("git", ".", PATH) === null) throw new UserError("The demo needs git. Install it, and try again.");

  const project = realpathSync(mkdtempSync(join(tmpdir(), "ralph-demo-")));
  cpSync(packagePath("templates", "demo"), project, { recursive: true });
  await projectGit(project, environment).text(["init", "--quiet"]);

  const recipe = {
    file: join(project, "demo", "RALPH.md"),
    isPrompt: false,
    project,
    args: { named: { pace: String(isWatched ? WATCHED_PACE_MS : 0) }, positional: [] },
    overrides: {},
    fallbackAgent: null,
    logDirectory: null,
    meterUrl: null,
  };
  return startRun(recipe, { ...surroundings, environment });
}
