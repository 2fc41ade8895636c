import { stripEscapes } from "../../text/control-codes.js";
import type { Diagnostic } from "./diagnostics.js";

/** tsc when piped, and the C# compiler: `a.ts(3,7): error TS2322: …`. */
const PARENTHESES = /^\s*(?<path>\S.*?)\((?<line>\d+)(?:,\d+)*\): (?<message>(?:error|warning)\b.*)/;
/** tsc with --pretty, and pyright: `a.ts:3:7 - error TS2322: …`. */
const DASH = /^\s*(?<path>\S.*?):(?<line>\d+):\d+ - (?<message>(?:error|warning)\b.*)/;
/** gcc, clang, go, mypy, javac. What is indented, or has more spaces after the colon, only adds to another message. */
const COLONS = /^(?:vet: )?(?<path>\S.*?):(?<line>\d+)(?::\d+){0,3}: (?<message>\S.*)/;
/** rustc and ruff put the place under the message. */
const ARROW = /^\s*--> (?<path>.+?):(?<line>\d+):\d+$/;
/** Python's own syntax errors. The frames of a traceback go on to name a function. */
const PYTHON = /^(?:\*\*\*)?\s+File "(?<path>.+)", line (?<line>\d+)$/;

const ERROR = /^(?:fatal )?error\b/i;
const ASIDE = /^(?:\w*warning|note|help|info|remark|hint)(?:\[[^\]]*\]| \w+\d)?:|\[Warning(?:\/[^\]]*)?\]$/i;

/** `isCertain` when the tool calls it an error. Go and ruff name no severity, and leave that to their exit code. */
export type OnDiagnostic = (diagnostic: Diagnostic, isCertain: boolean) => void;

/** Returns a reader for the lines of one stream, which passes on every diagnostic that is not a warning or a note. */
export function createLineReader(onDiagnostic: OnDiagnostic): (line: string) => void {
  let previous = "";
  return (raw) => {
    const text = stripEscapes(raw).trimEnd();
    const found = parseLine(text, previous);
    previous = text;
    if (found === undefined) return;
    const { path = "", line, message = "" } = found;
    if (!ASIDE.test(message)) onDiagnostic({ path, line: Number(line), message }, ERROR.test(message));
  };
}

function parseLine(text: string, previous: string): Record<string, string> | undefined {
  const arrow = ARROW.exec(text)?.groups;
  if (arrow !== undefined) return { ...arrow, message: previous };
  const python = PYTHON.exec(text)?.groups;
  if (python !== undefined) return { ...python, message: "syntax error" };

  // A message may quote another place, so the form with the shortest path is the one that starts the line.
  return [PARENTHESES, DASH, COLONS]
    .map((form) => form.exec(text)?.groups)
    .filter((groups) => groups !== undefined)
    .sort((a, b) => (a.path?.length ?? 0) - (b.path?.length ?? 0))[0];
}
