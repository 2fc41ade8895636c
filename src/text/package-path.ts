import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

/** The path of something that ships in this package, whether the code runs from `dist/` or from `src/`. */
export function packagePath(...segments: string[]): string {
  let directory = import.meta.dirname;
  while (!existsSync(join(directory, "package.json")) && directory !== dirname(directory)) {
    directory = dirname(directory);
  }
  return join(directory, ...segments);
}
