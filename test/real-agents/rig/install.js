import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { CLIS } from "./clis.js";

const cache = join(import.meta.dirname, "../../../.cache/agents");

/** Installs a pinned CLI, unless it is there already. Resolves to the folder that holds its command. */
export async function installCli(name) {
  const folder = join(cache, CLIS[name].package.replaceAll("@", "").replace("/", "-"));
  if (!existsSync(folder)) {
    mkdirSync(cache, { recursive: true });
    // It gets its real name only when whole, so an install that was cut short is never taken for a good one.
    const unfinished = mkdtempSync(join(cache, "installing-"));
    try {
      await promisify(execFile)("npm", [
        "install",
        "--prefix",
        unfinished,
        "--no-audit",
        "--no-fund",
        CLIS[name].package,
      ]);
      if (!existsSync(folder)) renameSync(unfinished, folder);
    } finally {
      rmSync(unfinished, { recursive: true, force: true });
    }
  }
  return join(folder, "node_modules/.bin");
}
