import { basename, dirname, extname, resolve } from "node:path";
import { blankComments, stripComments } from "./comments.js";
import { Field } from "./field.js";
import { LOOP_FILE } from "./find.js";
import { type Excerpt, splitFrontmatter } from "./frontmatter.js";
import { readFrontmatter } from "./keys/settings.js";
import type { Loop } from "./loop.js";
import { describeAt, LoopError, lineAt } from "./loop-error.js";
import { parseTemplate } from "./template.js";
import { readTextFile } from "./text-file.js";
import { type KeyPath, parseYaml } from "./yaml-source.js";

export interface LoopReading {
  loop: Loop;
  warnings: string[];
}

/** Keys of ours that follow a line of dashes, or that open the file and lack one. */
const MISPLACED_FRONTMATTER =
  /(?:^-{3,} *\n|(?<![\s\S]))(?:[\w-]+:.*\n)*?(?:agent|commands|args|iterations|budget|verify):(?=[\s\S]*\n-{3,})/im;

let last: { text: string; reading: LoopReading } | undefined;

/** Reads and validates a RALPH.md, and runs nothing. Any fault is a `LoopError`. Unchanged text is not parsed again. */
export function readLoop(path: string): LoopReading {
  const file = resolve(path);
  const text = readTextFile(file);
  if (last?.text !== text || last.reading.loop.file !== file) last = { text, reading: parseLoop(text, file) };
  return structuredClone(last.reading);
}

/** Cuts a Markdown file's text into its frontmatter and its body. Reading the frontmatter adds to `warnings`. */
export function parseMarkdown(text: string, file: string): { root: Field; body: Excerpt; warnings: string[] } {
  const { yaml, body } = splitFrontmatter(text, file);
  const warnings: string[] = [];
  const misplaced = yaml.text === "" ? MISPLACED_FRONTMATTER.exec(text.slice(0, 1000)) : null;
  if (misplaced) {
    const problem =
      "this looks like frontmatter, but is read as prompt text. Open the file with a line that holds only ---.";
    warnings.push(describeAt(file, lineAt(text, misplaced.index), problem));
  }
  return { root: Field.root(parseYaml(yaml, file), warnings), body, warnings };
}

/** The line of a frontmatter key such as `("args", "focus")`, else of the nearest key above it, else 1. */
export function lineOfKey(file: string, ...path: KeyPath): number {
  try {
    const text = readTextFile(file);
    return parseYaml(isYamlFile(file) ? { text, line: 1 } : splitFrontmatter(text, file).yaml, file).lineOf(path);
  } catch (error) {
    if (error instanceof LoopError) return 1;
    throw error;
  }
}

export function isYamlFile(file: string): boolean {
  return /\.ya?ml$/i.test(file);
}

/** The prompt in a part of a file: trimmed, without comments unless they are asked for, and known to render. */
export function readBody({ text, line }: Excerpt, file: string, { keepsComments = false } = {}): string {
  const body = (keepsComments ? text : stripComments(text)).trim();
  if (body === "") throw new LoopError(file, line, "the prompt is empty. Write what the agent is to do here.");

  const { fault } = parseTemplate(body);
  if (fault === null) return body;
  const inPlace = keepsComments ? text : blankComments(text);
  const offset = parseTemplate(inPlace).fault?.offset ?? 0;
  throw new LoopError(file, line + lineAt(inPlace, offset) - 1, fault.problem);
}

function parseLoop(text: string, file: string): LoopReading {
  const { root, body, warnings } = parseMarkdown(text, file);
  return { loop: { ...identify(file), ...readFrontmatter(root), body: readBody(body, file) }, warnings };
}

export function identify(file: string): Pick<Loop, "name" | "file" | "directory"> {
  const directory = dirname(file);
  const name = basename(file) === LOOP_FILE ? basename(directory) : basename(file, extname(file));
  return { name, file, directory };
}
