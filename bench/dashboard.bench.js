// What the dashboard costs in a 160x50 terminal: processor time while the agent is silent, and memory while it floods.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { spawn } from "@lydell/node-pty";
import { cli, withScratch } from "./support.js";

const IDLE_MS = 20_000;
const LINES_A_SECOND = 4000;

// Loaded into ralph's own process, so the figures leave out the agent and are the same on every system.
const PROBE = `const { writeFileSync, renameSync } = require("node:fs");
process.on("SIGUSR2", () => {
  const { user, system } = process.cpuUsage();
  const peakMb = process.resourceUsage().maxRSS / 1024;
  gc();
  const heapMb = process.memoryUsage().heapUsed / 2 ** 20;
  const after = process.cpuUsage();
  const cpuMs = { before: (user + system) / 1000, after: (after.user + after.system) / 1000 };
  writeFileSync("sample.new", JSON.stringify({ cpuMs, peakMb, heapMb, at: Date.now() }));
  renameSync("sample.new", "sample.json");
});`;

// Prints distinct lines up to the number in the file "target", slowly enough for many frames to be drawn.
const AGENT = `const { readFileSync } = require("node:fs");
let line = 0;
setInterval(() => {
  const end = Math.min(Number(readFileSync("target", "utf8")), line + ${LINES_A_SECOND / 50});
  while (line < end) console.log(\`line \${++line} of what the agent says, about src/part\${line % 97}/file\${line}.ts\`);
}, 20);`;

export default function measure({ scale }) {
  return withScratch((scratch) => measureDashboard(startRalph(scratch), scale));
}

async function measureDashboard(ralph, scale) {
  try {
    const lines = 100_000 * scale;
    await ralph.printUpTo(100);
    await sleep(3000);
    const idleStart = await ralph.sample();
    await sleep(IDLE_MS);
    const idleEnd = await ralph.sample();
    await ralph.printUpTo(lines / 5);
    const early = await ralph.sample();
    await ralph.printUpTo(lines);
    const late = await ralph.sample();

    const share = (from, to) => (100 * (to.cpuMs.before - from.cpuMs.after)) / (to.at - from.at);
    return [
      { name: "dashboard, idle", value: share(idleStart, idleEnd), unit: "% of a core", atMost: 3 },
      { name: `dashboard, at ${LINES_A_SECOND} lines a second`, value: share(early, late), unit: "% of a core" },
      { name: `dashboard, peak memory over ${lines} lines`, value: late.peakMb, unit: "MB", atMost: 200 },
      {
        name: "dashboard, heap growth after the first fifth",
        value: late.heapMb - early.heapMb,
        unit: "MB",
        atMost: 3,
      },
    ];
  } finally {
    await ralph.stop();
  }
}

function startRalph({ project, env }) {
  const path = (file) => join(project, file);
  writeFileSync(path("probe.cjs"), PROBE);
  writeFileSync(path("agent.cjs"), AGENT);
  writeFileSync(path("target"), "0");
  writeFileSync(path("RALPH.md"), "---\nagent: node agent.cjs\nbudget: { time: 8h }\n---\nTalk.\n");
  const child = spawn(process.execPath, ["--expose-gc", "--require", path("probe.cjs"), cli, "run", "."], {
    name: "xterm-256color",
    cols: 160,
    rows: 50,
    cwd: project,
    env,
  });

  let recent = "";
  let hasExited = false;
  child.onData((text) => {
    recent = (recent + text).slice(-50_000);
  });
  child.onExit(() => {
    hasExited = true;
  });
  async function waitFor(look) {
    while (!look()) {
      if (hasExited) throw new Error(`ralph ended early:\n${recent.slice(-2000)}`);
      await sleep(20);
    }
  }

  return {
    async printUpTo(line) {
      writeFileSync(path("target"), String(line));
      await waitFor(() => recent.includes(`line ${line} of`));
      if (!recent.includes("Agent working")) throw new Error("The dashboard is not on the screen.");
    },
    async sample() {
      rmSync(path("sample.json"), { force: true });
      child.kill("SIGUSR2");
      await waitFor(() => existsSync(path("sample.json")));
      return JSON.parse(readFileSync(path("sample.json"), "utf8"));
    },
    async stop() {
      if (!hasExited) child.kill("SIGTERM");
      await waitFor(() => hasExited);
    },
  };
}
