import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { cli, runNode, withScratch } from "./support.js";

export default async function measure({ scale }) {
  const megabytes = 300 * scale;
  const flood = `yes 'a line of output, about as long as most of them are' | head -c ${megabytes}000000`;
  const peakWith = (settings) =>
    withScratch(({ project, env }) => {
      writeFileSync(join(project, "RALPH.md"), `---\n${JSON.stringify(settings)}\n---\n{{ commands.flood }} Work.`);
      // With a secret to look for, the log takes its slower path.
      return runNode([cli, "run", ".", "-n", "1"], { cwd: project, env: { ...env, SOME_KEY: "0123456789abcdef" } })
        .megabytes;
    });

  const [early, late] = [500, 5000 * scale];
  return [
    {
      name: `peak memory, a command prints ${megabytes} MB`,
      value: await peakWith({ agent: "cat", commands: { flood } }),
      unit: "MB",
      atMost: 150,
    },
    {
      name: `peak memory, a text agent prints ${megabytes} MB`,
      value: await peakWith({ agent: flood }),
      unit: "MB",
      atMost: 150,
    },
    {
      name: `peak memory, an agent prints ${megabytes} MB as one line`,
      value: await peakWith({ agent: `head -c ${megabytes}000000 /dev/zero | tr '\\0' x` }),
      unit: "MB",
      atMost: 150,
    },
    {
      name: `growth of resident memory from iteration ${early} to ${late}`,
      value: await growth(early, late),
      unit: "MB",
      atMost: 20,
    },
  ];
}

function growth(early, late) {
  return withScratch(async ({ project, env }) => {
    writeFileSync(
      join(project, "RALPH.md"),
      "---\nagent: cat\ncommands: { greeting: echo hello }\n---\n{{ commands.greeting }}",
    );
    const child = spawn(process.execPath, [cli, "run", ".", "-n", `${late + 50}`, "--json"], { cwd: project, env });
    const closed = once(child, "close");
    const samples = { [early]: [], [late]: [] };
    for await (const line of createInterface(child.stdout)) {
      const { eventType, payload } = JSON.parse(line);
      // Memory rises and falls with each collection, so the 100 iterations up to each mark are averaged.
      const near = [early, late].find(
        (mark) => payload.iterationNumber > mark - 100 && payload.iterationNumber <= mark,
      );
      if (eventType !== "iteration_end" || near === undefined) continue;
      samples[near].push(Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1]) / 1024);
    }
    await closed;
    const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
    return mean(samples[late]) - mean(samples[early]);
  });
}
