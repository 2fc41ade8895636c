import { relative } from "node:path";

/** Whether `path` is `directory` or lies below it, going by the names alone: links are not followed. */
export function isInside(directory: string, path: string): boolean {
  const way = relative(directory, path);
  return way !== ".." && !way.startsWith("../");
}
