import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";

/** The executable file that starting `file` from `cwd` would run, or null when there is none. */
export function findProgram(file: string, cwd: string, searchPath: string | undefined): string | null {
  const directories = file.includes("/") ? [cwd] : (searchPath ?? "/usr/bin:/bin").split(delimiter);
  return directories.map((directory) => resolve(cwd, directory, file)).find(isExecutableFile) ?? null;
}

function isExecutableFile(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
