import { type Document, isAlias, isMap, isNode, isScalar, isSeq, parseDocument, visit, type YAMLError } from "yaml";
import { messageOf } from "../text/user-error.js";
import type { Excerpt } from "./frontmatter.js";
import { LoopError, lineAt } from "./loop-error.js";

export type KeyPath = readonly (string | number)[];

export interface YamlSource {
  file: string;
  /** Maps, arrays, strings and null. A scalar stays as typed, so `1.10` and `007` are read by whoever knows their meaning. */
  value: unknown;
  /** The file's line for a key, a list's index or the name of a list's item; else for the nearest thing that holds it. */
  lineOf(path: KeyPath): number;
}

/** The time to parse grows with the square of the number of keys. */
const MAX_KILOBYTES = 64;
const QUOTE_IT = "Put the whole value in quotes.";

/** Parses YAML without running or constructing anything. A fault is a `LoopError` at its line of the file. */
export function parseYaml({ text, line }: Excerpt, file: string): YamlSource {
  const lineFor = (offset: number) => line + lineAt(text, Math.min(offset, text.trimEnd().length)) - 1;
  const fail = (offset: number, problem: string): never => {
    throw new LoopError(file, lineFor(offset), `invalid YAML: ${problem}`);
  };
  if (text.length > MAX_KILOBYTES * 1024) fail(0, `it is over the limit of ${MAX_KILOBYTES} KB. Shorten it.`);

  const document = parseDocument(text, { schema: "failsafe", customTags: ["null"], merge: true, prettyErrors: false });
  const [error] = document.errors;
  if (error) fail(error.pos[0], explain(error, text));

  let firstAlias: number | undefined;
  visit(document, {
    Node(_, node) {
      const offset = node.range?.[0] ?? 0;
      if (isMap(node) && /^\{\{/.test(text.slice(offset))) fail(offset, `a value starts with {{. ${QUOTE_IT}`);
      // YAML would drop the `!` of `verify: ! grep TODO`, and so turn the check round.
      if (node.tag?.startsWith("!")) fail(offset, `a value starts with !, which YAML reads as a tag. ${QUOTE_IT}`);
      if (!isAlias(node)) return;
      firstAlias ??= offset;
      if (!node.resolve(document)) fail(offset, `a value starts with *, which YAML reads as an alias. ${QUOTE_IT}`);
    },
  });

  try {
    const value: unknown = document.toJS({ mapAsMap: true, maxAliasCount: 100 });
    return { file, value, lineOf: (path) => lineFor(offsetOf(document, path)) };
  } catch (cause) {
    return fail(firstAlias ?? 0, `its aliases cannot be expanded (${messageOf(cause)}). Write the values out.`);
  }
}

/** The spelling by which keys are compared: letter case does not count, and `-` equals `_`. */
export function foldKey(key: string): string {
  return key.trim().toLowerCase().replaceAll("-", "_");
}

function explain({ code, message, pos: [offset] }: YAMLError, text: string): string {
  const line = text.split("\n")[lineAt(text, offset) - 1] ?? "";
  if (code === "TAB_AS_INDENT" || /^ *\t/.test(line)) return "a tab is used to indent. Use spaces.";
  if (code === "MULTIPLE_DOCS") return "a second document starts here. Keep one in a file.";
  if (code === "DUPLICATE_KEY") return `duplicate key in "${line.trim().slice(0, 60)}". Keep one of the two.`;
  if (/(?::|^\s*-)\s+\{\{/.test(line)) return `a value starts with {{. ${QUOTE_IT}`;
  if (line.includes("\u00A0")) return "the line has a no-break space, as text from a web page does. Type a space.";
  if (code === "UNEXPECTED_TOKEN" && line.includes("{{")) return `a value inside { } or [ ] holds {{. ${QUOTE_IT}`;
  if (code === "BLOCK_AS_IMPLICIT_KEY") {
    return /: .*:(?: |$)/.test(line)
      ? `a value holds ": " outside quotes. ${QUOTE_IT}`
      : "the next line is indented further than this one. Line the keys up.";
  }
  if (/^\s*(?:- )?[\w-]+:[^\s/]/.test(line) && !line.includes(": "))
    return "a key's colon has no space after it. Add one.";
  if (/^Implicit/.test(message) && /^[^\s:-][^:]*$/.test(line)) {
    return 'this line is not "key: value". If the prompt has begun, close the frontmatter above it with ---.';
  }
  if (code === "BAD_DQ_ESCAPE") return `${message}. Use single quotes around a value with backslashes.`;
  return `${message}. Check the indentation, and put a value with special characters in quotes.`;
}

function offsetOf(document: Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const entries = entriesOf(node);
    const entry =
      typeof step === "number"
        ? entries[step]
        : (entries.find(({ name }) => name === step) ?? entries.find(({ name }) => foldKey(name) === foldKey(step)));
    if (!entry) break;
    if (isNode(entry.start)) offset = entry.start.range?.[0] ?? offset;
    node = entry.value;
  }
  return offset;
}

function entriesOf(node: unknown): { name: string; start: unknown; value: unknown }[] {
  const textOf = (scalar: unknown) => String(isScalar(scalar) ? scalar.value : "");
  if (isMap(node)) return node.items.map(({ key, value }) => ({ name: textOf(key), start: key, value }));
  if (!isSeq(node)) return [];
  return node.items.map((item) => ({
    name: textOf(isMap(item) ? item.get("name", true) : item),
    start: item,
    value: item,
  }));
}
