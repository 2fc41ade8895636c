import { readLoop } from "../../src/loop/read.js";
import { createSandbox } from "../support/sandbox.js";

/** Reads `loop/RALPH.md` with the given contents, in a scratch project. */
export function readText(contents, files = {}) {
  const sandbox = createSandbox({ files: { "loop/RALPH.md": contents, ...files } });
  return { ...readLoop(sandbox.path("loop/RALPH.md")), sandbox };
}

/** Reads a loop whose frontmatter starts on line 2. */
export function readYaml(yaml, body = "Work.", files = {}) {
  return readText(`---\n${yaml}\n---\n${body}\n`, files);
}

/** `LINE: problem` for the `LoopError` that `action` throws. */
export function faultOf(action) {
  try {
    action();
  } catch (error) {
    if (error.name !== "LoopError") throw error;
    return `${error.line}: ${error.problem}`;
  }
  return "no fault";
}
