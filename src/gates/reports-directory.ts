import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join, normalize } from "node:path";

/** A place for reports that git never shows, because it holds a .gitignore of its own. */
export const REPORTS_DIRECTORY = ".ralph-reports";

/** Makes that directory if `report` is to be written there. */
export function prepareReportsDirectory(report: string, cwd: string): void {
  const ignoreFile = join(cwd, REPORTS_DIRECTORY, ".gitignore");
  if (!normalize(report).startsWith(`${REPORTS_DIRECTORY}/`) || existsSync(ignoreFile)) return;
  mkdirSync(join(cwd, REPORTS_DIRECTORY), { recursive: true });
  writeFileSync(ignoreFile, "*\n");
}
