import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { GateSettings } from "../loop/loop.js";

/** A place for reports that git never shows, because it holds a .gitignore of its own. */
export const REPORTS_DIRECTORY = ".ralph-reports";

/** Makes that directory for a gate that names it. */
export function prepareReportsDirectory({ report, run }: GateSettings, cwd: string): void {
  const ignoreFile = join(cwd, REPORTS_DIRECTORY, ".gitignore");
  if (![report, run].some((text) => text?.includes(REPORTS_DIRECTORY)) || existsSync(ignoreFile)) return;
  mkdirSync(join(cwd, REPORTS_DIRECTORY), { recursive: true });
  writeFileSync(ignoreFile, "*\n");
}
