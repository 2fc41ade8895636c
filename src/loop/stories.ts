import { extname, resolve } from "node:path";
import { parseChecklist } from "./checklist.js";
import { isFile } from "./find.js";
import type { Loop, Story } from "./loop.js";
import { parsePrd } from "./prd.js";
import { readTextFile } from "./text-file.js";

/** The stories of a `prd.json` or a Markdown checklist, by priority and then as written. A fault is a `LoopError`. */
export function readStories(path: string): Story[] {
  const text = readTextFile(path);
  const extension = extname(path).toLowerCase();
  const isJson = extension === ".json" || (extension !== ".md" && /^\s*(?:\{|\[\s*\{)/.test(text));
  return (isJson ? parsePrd : parseChecklist)(text, path).sort((one, other) => one.priority - other.priority);
}

/** The absolute path of a loop's stories: in its own directory if they are there, else in the project. */
export function resolveStoriesFile({ directory, name, settings }: Loop, project: string): string {
  if (settings.stories === null) throw new Error(`The loop ${name} has no stories.`);
  const own = resolve(directory, settings.stories);
  return isFile(own) ? own : resolve(project, settings.stories);
}
