// What ralph adds to the programs that it starts, against a bare Node script that only starts them.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { cli, withScratch } from "./support.js";

const BARE = `
const { spawn } = require("node:child_process");
const run = (file, args, input) => new Promise((resolve) => {
  const child = spawn(file, args);
  let output = "";
  child.stdout.on("data", (chunk) => { output += chunk; });
  child.on("close", () => resolve(output));
  child.stdin.on("error", () => {}).end(input);
});
(async () => {
  for (let left = Number(process.argv[2]); left > 0; left--) await run("cat", [], "Work on " + await run("echo", ["hello"]));
})();
`;
const LOOP =
  "---\nagent: cat\ncommands:\n  - { name: greeting, run: echo hello }\n---\nWork on {{ commands.greeting }}\n";

export default function measure({ scale }) {
  return withScratch(({ project, env }) => {
    writeFileSync(join(project, "bare.cjs"), BARE);
    writeFileSync(join(project, "RALPH.md"), LOOP);
    const time = (args) => {
      const startedAt = performance.now();
      const { status, stderr } = spawnSync(process.execPath, args, {
        cwd: project,
        env,
        stdio: ["ignore", "ignore", "pipe"],
      });
      if (status !== 0) throw new Error(String(stderr));
      return performance.now() - startedAt;
    };
    // The two take turns, so that a change in the machine's load falls on both.
    const medians = (iterations, rounds) => {
      const pairs = Array.from({ length: rounds }, () => [
        time(["bare.cjs", `${iterations}`]),
        time([cli, "run", ".", "-n", `${iterations}`]),
      ]);
      return [0, 1].map((side) => pairs.map((pair) => pair[side]).sort((a, b) => a - b)[Math.floor(rounds / 2)]);
    };

    const further = 200 * scale;
    const [bareOnce, ralphOnce] = medians(1, 21);
    const [bareMany, ralphMany] = medians(1 + further, 5);
    const [bareEach, ralphEach] = [(bareMany - bareOnce) / further, (ralphMany - ralphOnce) / further];
    return [
      { name: "`ralph run -n 1`, whole process", value: ralphOnce, unit: "ms" },
      { name: "  against the bare script", value: ralphOnce / bareOnce, unit: "x", atMost: 4 },
      { name: `each of ${further} further iterations`, value: ralphEach, unit: "ms" },
      { name: "  against the bare script", value: ralphEach / bareEach, unit: "x", atMost: 3.5 },
    ];
  });
}
