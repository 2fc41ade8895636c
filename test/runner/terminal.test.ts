import { expect, test } from "vitest";
import { createScriptedLoop } from "../support/scripted-loop.js";
import { startInTerminal } from "../support/terminal.js";

const CTRL_S = "\x13";

test("a run goes on while its terminal takes no output", async () => {
  const loop = createScriptedLoop({ turns: [{ hold: true }, {}] });
  const terminal = startInTerminal(loop, ["run", "loop", "-n", "3", "--no-tui"]);
  await loop.reached(1);
  terminal.press(CTRL_S);
  loop.release(1);
  await loop.recorded("session_end");
  expect(terminal.written).not.toContain("Iteration 3");
});

test("a run whose terminal is closed ends as after any SIGHUP", async () => {
  const loop = createScriptedLoop({ turns: [{ hang: true }] });
  const terminal = startInTerminal(loop, ["run", "loop", "--no-tui"]);
  await loop.reached(1);
  terminal.child.destroy();
  expect(await terminal.done).toEqual({ code: 129, signal: 0 });
  expect((await loop.json("report")).message).toBe("Stopped by SIGHUP.");
});
