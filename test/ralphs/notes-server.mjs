// A solution to the calibration loop. The scripted agent leaves out the lines that are marked with a later story.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const notes = new Map();
let lastId = 0;

function refuse(status, error, headers) {
  throw { reply: [status, { error }, headers] };
}

async function readFields(request, defaults) {
  const body = await text(request)
    .then(JSON.parse)
    .catch(() => null);
  if (body?.constructor !== Object) refuse(400, "Expected a JSON object"); // 3
  const { title, tags, done } = { ...defaults, ...body };
  if (typeof title !== "string" || !/^.{1,100}$/s.test(title.trim())) refuse(422, "Bad title"); // 3
  if (!Array.isArray(tags) || tags.some((tag) => typeof tag !== "string")) refuse(422, "Bad tags"); // 3
  if (typeof done !== "boolean") refuse(422, "Bad done"); // 5
  return { title: title.trim(), tags, done };
}

async function create(request) {
  const fields = await readFields(request, { tags: [], done: false });
  notes.set(++lastId, { id: lastId, ...fields });
  return [201, notes.get(lastId), { location: `/notes/${lastId}` }];
}

function list({ tag, offset = "0", limit = String(notes.size) }) {
  if (![offset, limit].every((value) => /^\d+$/.test(value))) refuse(400, "Bad page");
  const found = [...notes.values()].filter(({ tags }) => tag === undefined || tags.includes(tag));
  return [200, { notes: found.slice(offset).slice(0, limit), total: found.length }];
}

async function answer(request) {
  const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
  const note = notes.get(Number(/^\/notes\/(\d+)$/.exec(pathname)?.[1]));
  const methods = {};
  if (pathname === "/health") methods.GET = () => [200, { status: "ok" }];
  if (pathname === "/notes") methods.POST = () => create(request); // 2
  if (note) methods.GET = () => [200, note]; // 2
  if (pathname === "/notes") methods.GET = () => list(Object.fromEntries(searchParams)); // 4
  if (note) methods.PATCH = async () => [200, Object.assign(note, await readFields(request, note))]; // 5
  if (note) methods.DELETE = () => notes.delete(note.id) && [204]; // 6
  const allow = Object.keys(methods).join(", ");
  if (allow === "") refuse(404, "Not found");
  return methods[request.method]?.() ?? refuse(405, "Not allowed", { allow });
}

const server = createServer(async (request, response) => {
  const [status, body, headers] = await answer(request).catch(({ reply }) => reply ?? [500, { error: "Failed" }]);
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
});
server.listen(process.env.PORT, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
