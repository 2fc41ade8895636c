import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";

/** A run's record holds prompts, output and source code, so only its owner may read it. */
export const PRIVATE_FILE = 0o600;

export function makePrivateDirectory(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** Null when the file is missing or is not JSON. */
export function readJson<Data>(path: string): Data | null {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch {
    return null;
  }
}

/** Readers see the old content or the new, never a part. */
export function writeJson(path: string, data: unknown): void {
  const draft = `${path}.${process.pid}.draft`;
  try {
    writeFileSync(draft, JSON.stringify(data), { mode: PRIVATE_FILE });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
