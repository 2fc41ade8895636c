import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { DEAD_OWNER, night, stamp, workedExample, writeRun } from "../test/server/sample-runs.js";
import { cli, withScratch } from "./support.js";

const CLIENTS = 50;

export default async function measure({ scale }) {
  const rows = [];
  for (const benchmark of [posting, listing, reporting]) {
    rows.push(...(await withScratch(({ root }) => benchmark(root, scale))));
  }
  return rows;
}

async function posting(home, scale) {
  const perClient = Math.ceil(200 * scale);
  const entries = [["session_start", {}], ...Array(perClient - 1).fill(["tokens_in", { count: 1 }])];
  const sessions = Array.from({ length: CLIENTS }, (_, client) => stamp(`client-${client}`, entries));
  const elapsed = await withServer(home, (ask) => {
    const send = async (events) => {
      for (const event of events) await ask(`/api/sessions/${event.sessionId}/events`, { event });
    };
    return time(() => Promise.all(sessions.map(send)));
  });
  const kept = JSON.parse(await withServer(home, (ask) => ask("/api/sessions")));
  const sent = CLIENTS * perClient;
  const lost = kept.sessions.reduce((rest, { eventCount }) => rest - eventCount, sent);
  return [
    {
      name: `server: acknowledged events from ${CLIENTS} clients`,
      value: (1000 * sent) / elapsed,
      unit: "a second",
      atLeast: 1000,
    },
    {
      name: `server: of these ${sent}, lost or doubled after SIGKILL`,
      value: Math.abs(lost),
      unit: "events",
      atMost: 0,
    },
  ];
}

async function listing(home, scale) {
  const count = Math.ceil(5000 * scale);
  await withServer(home, (ask) => {
    let next = 0;
    const postRuns = async () => {
      while (next < count) {
        const id = `run-${next++}`;
        await ask(`/api/sessions/${id}/events`, { events: workedExample(id) });
      }
    };
    return Promise.all(Array.from({ length: CLIENTS }, postRuns));
  });
  return withServer(home, async (ask) => [
    {
      name: `server: first list of ${count} runs after a restart`,
      value: await time(() => ask("/api/sessions")),
      unit: "ms",
      atMost: 500,
    },
    { name: `server: the list's page, of ${count} runs`, value: await time(() => ask("/")), unit: "ms", atMost: 500 },
  ]);
}

function reporting(home, scale) {
  const iterations = Math.ceil(10_000 * scale);
  const id = writeRun(home, night({ iterations }), DEAD_OWNER);
  return withServer(home, async (ask) => [
    {
      name: `server: the report page of ${iterations} iterations`,
      value: await time(() => ask(`/runs/${id}`)),
      unit: "ms",
      atMost: 1000,
    },
    {
      name: `server: the export of ${iterations} iterations`,
      value: await time(() => ask(`/api/sessions/${id}/export`)),
      unit: "ms",
    },
  ]);
}

/** Starts `ralph serve`, and afterwards kills it with no chance to tidy up. */
async function withServer(home, use) {
  const env = { PATH: process.env.PATH, RALPH_HOME: home };
  const server = spawn(process.execPath, [cli, "serve", "--port", "0"], { env, stdio: ["ignore", "pipe", "inherit"] });
  try {
    const [url] = /http:\S+/.exec(await once(server.stdout, "data"));
    return await use((path, body) => ask(`${url}${path}`, body));
  } finally {
    server.kill("SIGKILL");
    await once(server, "exit");
  }
}

async function ask(url, body) {
  const [response] = await once(request(url, { method: body ? "POST" : "GET" }).end(JSON.stringify(body)), "response");
  const text = Buffer.concat(await response.toArray()).toString();
  if (response.statusCode !== 200) throw new Error(`${url} answered ${response.statusCode}: ${text}`);
  return text;
}

async function time(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}
