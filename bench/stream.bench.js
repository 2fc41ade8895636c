// How fast, and in how much memory, `ralph run` reads an agent that prints a great deal.
import { spawnSync } from "node:child_process";
import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const CLI = join(import.meta.dirname, "../dist/cli.js");
const MAX_MEGABYTES = 150;
const ROUNDS = 3;

const BARE_PARSER = `
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
createInterface({ input: spawn("cat", ["stream.jsonl"]).stdout }).on("line", (line) => JSON.parse(line));
`;
const PEAK_REPORTER = `
process.on("exit", () => require("node:fs").writeFileSync("peak", String(process.resourceUsage().maxRSS / 1024)));
`;

export default function measure({ scale }) {
  const folder = mkdtempSync(join(tmpdir(), "ralph-bench-"));
  try {
    mkdirSync(join(folder, "loop"));
    writeFileSync(join(folder, "loop/RALPH.md"), "Work.\n");
    writeFileSync(join(folder, "bare.mjs"), BARE_PARSER);
    writeFileSync(join(folder, "peak.cjs"), PEAK_REPORTER);
    return [...measureStream(folder, 50_000 * scale), ...measureFloods(folder, 300 * scale)];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function measureStream(folder, messages) {
  writeStream(join(folder, "stream.jsonl"), messages);
  const rounds = Array.from({ length: ROUNDS }, () => ({
    bare: runNode(folder, ["bare.mjs"]),
    ralph: runRalph(folder, "cat stream.jsonl"),
  }));
  const { tokens } = JSON.parse(runNode(folder, [CLI, "report", "--json"], "pipe").stdout);
  if (tokens.output !== 50 * messages) throw new Error(`The stream was metered as ${JSON.stringify(tokens)}.`);

  const fastest = (who) => Math.min(...rounds.map((round) => round[who].milliseconds));
  const peak = Math.max(...rounds.map(({ ralph }) => ralph.megabytes));
  const name = `a Claude stream of ${messages} messages of 1 KB`;
  return [
    { name: `${name}: time`, value: fastest("ralph"), unit: "ms" },
    { name: `${name}: against only parsing it`, value: fastest("ralph") / fastest("bare"), unit: "x", atMost: 4 },
    { name: `${name}: memory`, value: peak, unit: "MB", atMost: MAX_MEGABYTES },
  ];
}

function measureFloods(folder, megabytes) {
  const floods = {
    "one line": `head -c ${megabytes}000000 /dev/zero | tr '\\0' x`,
    "lines of text": `yes 'A line of ordinary length, as a test runner would print it.' | head -c ${megabytes}000000`,
  };
  return Object.entries(floods).map(([name, agent]) => ({
    name: `${megabytes} MB from an agent as ${name}: memory`,
    value: runRalph(folder, agent).megabytes,
    unit: "MB",
    atMost: MAX_MEGABYTES,
  }));
}

function writeStream(path, messages) {
  const file = openSync(path, "w");
  const write = (event) => writeSync(file, `${JSON.stringify({ ...event, session_id: "bench" })}\n`);
  const model = "claude-sonnet-4-6";
  const usage = { input_tokens: 10, output_tokens: 50, cache_read_input_tokens: 1000, cache_creation_input_tokens: 0 };
  const words = "The agent says what it is doing, at some length. ".repeat(15);

  write({ type: "system", subtype: "init", model });
  for (let index = 0; index < messages; index++) {
    const block =
      index % 2 === 0
        ? { type: "text", text: words }
        : { type: "tool_use", name: "Write", input: { file_path: `src/file-${index}.ts`, content: words } };
    write({
      type: "assistant",
      message: { id: `msg_${index}`, model, content: [block], usage },
      parent_tool_use_id: null,
    });
  }
  const totals = { inputTokens: 10 * messages, outputTokens: 50 * messages, cacheReadInputTokens: 1000 * messages };
  write({
    type: "result",
    subtype: "success",
    total_cost_usd: 54,
    modelUsage: { [model]: { ...totals, costUSD: 54 } },
  });
  closeSync(file);
}

function runRalph(folder, agent) {
  return runNode(folder, [CLI, "run", "loop", "-n", "1", "--agent", agent]);
}

function runNode(folder, args, output = "ignore") {
  const env = { PATH: process.env.PATH, HOME: folder, RALPH_HOME: join(folder, "state") };
  const startedAt = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--require", "./peak.cjs", ...args], {
    cwd: folder,
    env,
    stdio: ["ignore", output, "pipe"],
  });
  const milliseconds = performance.now() - startedAt;
  if (status !== 0) throw new Error(`${args.join(" ")} failed:\n${stderr}`);
  return { milliseconds, stdout, megabytes: Number(readFileSync(join(folder, "peak"), "utf8")) };
}
