import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { PROTOCOLS } from "./protocols.js";

const TOOL_RESULT = /"type":"(?:tool_result|function_call_output|custom_tool_call_output)"|"functionResponse":/g;

/**
 * A model API on loopback that plays a script: a list of turns, one for each time that an agent is started. Each model
 * goes through the list by itself, and repeats the last turn. A turn may have:
 *   run: shell commands that the model asks for, one a request
 *   say: its closing words
 *   status: an HTTP error to give in place of the closing words
 * `served` holds the sum of the tokens in all its replies.
 */
export async function startScriptedApi(script) {
  const served = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const turnsBegun = new Map();
  let replies = 0;

  function nextReply(model, body) {
    const request = JSON.stringify(body);
    // A request that offers no tools is the CLI's own business, such as choosing a model.
    if (!/"name":"(?:bash|exec|exec_command|run_shell_command)"/i.test(request)) return { text: "{}" };
    const step = request.match(TOOL_RESULT)?.length ?? 0;
    if (step === 0) turnsBegun.set(model, (turnsBegun.get(model) ?? 0) + 1);
    const { run = [], say = "Done.", status } = script[Math.min(turnsBegun.get(model) ?? 1, script.length) - 1];
    return step < run.length ? { text: "Running a command.", command: run[step] } : { text: say, status };
  }

  const server = createServer(async (request, response) => {
    const protocol = PROTOCOLS.find(({ path }) => path.test(request.url));
    const body = await json(request).catch(() => null);
    if (protocol === undefined || body === null) return response.writeHead(404).end();

    const model = body.model ?? protocol.path.exec(request.url)[1];
    const reply = nextReply(model, body);
    if (reply.status !== undefined) {
      const error = { code: reply.status, type: "scripted_error", message: "The script says no." };
      return response
        .writeHead(reply.status, { "content-type": "application/json" })
        .end(JSON.stringify({ type: "error", error }));
    }

    // Every count differs, in every reply, so that one dropped or counted twice cannot go unnoticed.
    const id = ++replies;
    const cacheWrite = protocol.hasCacheWrites ? 300 + 7 * id : 0;
    const tokens = { input: 1000 + 11 * id, output: 100 + 13 * id, cacheRead: 5000 + 17 * id, cacheWrite };
    for (const kind of Object.keys(served)) served[kind] += tokens[kind];
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of protocol.events({ ...reply, id, model, tokens }, body)) {
      response.write(`${event.type === undefined ? "" : `event: ${event.type}\n`}data: ${JSON.stringify(event)}\n\n`);
    }
    return response.end();
  });

  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    served,
    close: () => server.close().closeAllConnections(),
  };
}
