// Lets `npm start` and `npm test` work on a fresh clone. It runs before anything is installed, so it uses Node alone.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

const root = new URL("..", import.meta.url);

if (!existsSync(new URL("node_modules/esbuild", root))) {
  const flags = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  const { status } = spawnSync("npm", ["ci", ...flags], { cwd: root, stdio: "inherit" });
  process.exitCode = status ?? 1;
}
