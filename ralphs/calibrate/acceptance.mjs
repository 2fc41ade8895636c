// Tests the server.mjs of the current directory against prd.json, story by story, as far as the first that fails.
//   (no flag)   exits 0 when every story passes
//   --next      prints the stories so far, and the one to work on
//   --passing   lets only the stories that pass leave coverage, and exits 0 if there are any
import { deepStrictEqual as equal, match } from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";

const PATIENCE_MS = 20_000;
const note = (id, title, tags = [], done = false) => ({ id, title, tags, done });

const TESTS = {
  async health(ask) {
    await ask("GET /health", undefined, 200, { status: "ok" });
    await ask("GET /nothing", undefined, 404);
  },
  async create(ask) {
    const headers = await ask("POST /notes", { title: "Tea", tags: ["shop"] }, 201, note(1, "Tea", ["shop"]));
    equal(headers.get("location"), "/notes/1", "Location is not /notes/1");
    await ask("POST /notes", { title: "Café ☕" }, 201, note(2, "Café ☕"));
    await ask("GET /notes/1", undefined, 200, note(1, "Tea", ["shop"]));
    for (const id of ["3", "abc", "1/more"]) await ask(`GET /notes/${id}`, undefined, 404);
  },
  async validate(ask) {
    for (const body of ["{", "", "null", "[]"]) await ask("POST /notes", body, 400);
    for (const title of [undefined, 7, "  ", "x".repeat(101)]) await ask("POST /notes", { title }, 422);
    for (const tags of ["shop", [1]]) await ask("POST /notes", { title: "Tea", tags }, 422);
    await ask("POST /notes", { title: ` ${"x".repeat(100)} ` }, 201, note(1, "x".repeat(100)));
  },
  async list(ask) {
    await ask("GET /notes", undefined, 200, { notes: [], total: 0 });
    const notes = [note(1, "A", ["a b"]), note(2, "B", ["a"]), note(3, "C", ["a", "a b"])];
    for (const { title, tags } of notes) await ask("POST /notes", { title, tags }, 201);
    await ask("GET /notes", undefined, 200, { notes, total: 3 });
    await ask("GET /notes?tag=a", undefined, 200, { notes: notes.slice(1), total: 2 });
    await ask("GET /notes?tag=a%20b&offset=1", undefined, 200, { notes: [notes[2]], total: 2 });
    await ask("GET /notes?offset=1&limit=1", undefined, 200, { notes: [notes[1]], total: 3 });
    await ask("GET /notes?limit=0", undefined, 200, { notes: [], total: 3 });
    for (const query of ["limit=-1", "limit=1.5", "offset=x"]) await ask(`GET /notes?${query}`, undefined, 400);
  },
  async update(ask) {
    await ask("POST /notes", { title: "Tea", tags: ["shop"] }, 201);
    await ask("PATCH /notes/1", { done: true, id: 9, colour: "red" }, 200, note(1, "Tea", ["shop"], true));
    await ask("PATCH /notes/1", { title: " Milk ", tags: [] }, 200, note(1, "Milk", [], true));
    for (const body of [{ title: "" }, { tags: [1] }, { title: "Lost", done: "no" }])
      await ask("PATCH /notes/1", body, 422);
    await ask("PATCH /notes/1", "{", 400);
    await ask("GET /notes/1", undefined, 200, note(1, "Milk", [], true));
    await ask("PATCH /notes/2", { done: true }, 404);
  },
  async delete(ask) {
    await ask("POST /notes", { title: "Tea" }, 201);
    await ask("DELETE /notes/1", undefined, 204);
    for (const method of ["GET", "DELETE"]) await ask(`${method} /notes/1`, undefined, 404);
    await ask("POST /notes", { title: "Milk" }, 201, note(2, "Milk"));
    for (const [path, methods] of Object.entries({ health: "GET", notes: "GET POST", "notes/2": "DELETE GET PATCH" })) {
      const allowed = (await ask(`PUT /${path}`, {}, 405)).get("allow")?.split(/, */) ?? [];
      equal(allowed.sort().join(" "), methods, `Allow for /${path} does not list exactly ${methods}`);
    }
  },
};

async function runTest(id, variables) {
  const env = { ...process.env, ...variables, PORT: "0" };
  const server = spawn(process.execPath, ["server.mjs"], { env, stdio: ["ignore", "pipe", "pipe"] });
  const closed = once(server, "close");
  const deadline = setTimeout(() => server.kill("SIGKILL"), PATIENCE_MS);
  let errors = "";
  server.stderr.on("data", (text) => {
    errors = `${errors}${text}`.slice(-1500);
  });
  try {
    const [greeting] = await Promise.race([once(server.stdout, "data"), closed]);
    const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(greeting) ?? [];
    if (url === undefined) throw new Error("server.mjs did not start and print its address");
    server.stdout.resume();
    await TESTS[id]((...request) => ask(url, ...request));
    return null;
  } catch (error) {
    return `${error.message}\n${errors}`.trim();
  } finally {
    server.kill();
    await closed;
    clearTimeout(deadline);
  }
}

async function ask(url, request, data, status, expected) {
  const [method, path] = request.split(" ");
  const body = typeof data === "object" ? JSON.stringify(data) : data;
  const headers = { "content-type": "application/json" };
  const response = await fetch(url + path, { method, body, headers, redirect: "manual" }).catch(() => {
    throw new Error(`${request} got no answer`);
  });
  const text = await response.text();
  const got = `${request} ${body ?? ""} answered ${response.status} ${text.slice(0, 300)}`;
  equal(response.status, status, `${got}, expected the status ${status}`);
  if (status === 204) return response.headers;
  match(response.headers.get("content-type") ?? "", /^application\/json/, `${got}, but not as application/json`);
  if (status >= 400) equal(typeof JSON.parse(text).error, "string", `${got}, expected {"error": "…"}`);
  if (expected !== undefined) equal(JSON.parse(text), expected, `${got}, expected ${JSON.stringify(expected)}`);
  return response.headers;
}

function describe({ title, acceptanceCriteria }) {
  return [`## ${title}\n`, ...acceptanceCriteria.map((criterion) => `- ${criterion}`)].join("\n");
}

const [flag] = process.argv.slice(2);
const { userStories } = JSON.parse(readFileSync(new URL("prd.json", import.meta.url), "utf8"));
const passing = [];
let failure = null;
for (const story of userStories) {
  failure = await runTest(story.id, { NODE_V8_COVERAGE: "", NODE_OPTIONS: "" });
  if (failure !== null) break;
  passing.push(story);
}
const open = userStories[passing.length];

if (flag === "--next") {
  if (passing.length > 0) console.log(`# Finished stories\n\n${passing.map(describe).join("\n\n")}\n`);
  if (open !== undefined) console.log(`# Your story\n\n${describe(open)}`);
} else if (flag === "--passing") {
  const failures = [];
  for (const { id } of passing) failures.push(await runTest(id, {}));
  console.log(failures.find(Boolean) ?? `${passing.length} of ${userStories.length} stories pass.`);
  process.exitCode = passing.length > 0 && !failures.some(Boolean) ? 0 : 1;
} else {
  console.log(open === undefined ? "Every story passes." : `"${open.title}" fails: ${failure}`);
  process.exitCode = open === undefined ? 0 : 1;
}
