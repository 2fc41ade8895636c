import { split } from "shlex";
import { unclosed } from "./shell-script.js";

const QUOTED = String.raw`'[^']*'|"(?:[^"\\]|\\.)*"`;
const SHELL_ONLY_COMMAND = /^(?:[!:.]|cd|command|eval|exec|exit|export|set|type)(?:\s|$)/;

/** Whether a line uses anything that only a shell understands. */
export function needsShell(line: string): boolean {
  const unquoted = maskQuoted(line);
  return (
    line.includes("\n") ||
    /[|&;<>()`$]|^[A-Za-z_]\w*=|(?:^|\s)~/.test(unquoted) ||
    SHELL_ONLY_COMMAND.test(unquoted) ||
    // A bare `*.md` is left alone because ralphify's loops pass it to `find -name` unquoted.
    unquoted.split(/\s+/).some((word) => word.includes("/") && /[*?]|\[.+\]/.test(word))
  );
}

/** The words of a line that needs no shell. Throws a `UserError` for a quote that is not closed. */
export function splitWords(line: string): string[] {
  const [stray] = /['"]|\\$/.exec(maskQuoted(line)) ?? [];
  if (stray !== undefined) throw unclosed(stray);
  return split(line);
}

/** The words of each simple command in any line, without quotes and unexpanded. It is a guide, not a full parse. */
export function sketchCommands(line: string): string[][] {
  const tokens = new RegExp(String.raw`(?:${QUOTED}|\\.|[^\s'"\\|&;<>()\x60])+|([\n|&;()\x60])`, "gs");
  const commands: string[][] = [[]];
  for (const [word, separator] of line.replaceAll("\\\n", "").matchAll(tokens)) {
    if (separator) commands.push([]);
    else commands.at(-1)?.push(word.replace(/\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gs, "$1$2$3"));
  }
  return commands;
}

/** Replaces quoted text by what still matters of it: an expansion within double quotes, or a slash. */
function maskQuoted(line: string): string {
  return line.replace(new RegExp(String.raw`\\.|${QUOTED}`, "gs"), (quoted) => {
    if (!quoted.startsWith("'") && /[$`]/.test(quoted)) return "$";
    return quoted.includes("/") ? "/" : "%";
  });
}
