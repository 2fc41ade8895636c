import matter from "gray-matter";
import { LoopError, lineAt } from "./loop-error.js";

/** A part of a file, and the line of the file on which it starts. */
export interface Excerpt {
  text: string;
  line: number;
}

export interface Halves {
  /** Empty without frontmatter. */
  yaml: Excerpt;
  /** Where in the text the YAML starts. */
  yamlOffset: number;
  body: Excerpt;
}

/** Cuts a Markdown file's text (with line feeds only) in two. */
export function splitFrontmatter(text: string, file: string): Halves {
  const start = skipPreamble(text);
  const line = lineAt(text, start);
  const [opening, language] = /^---[ \t]*([a-z]*)[ \t]*(?=\n|$)/i.exec(text.slice(start)) ?? [];
  if (opening === undefined) return { yaml: { text: "", line: 1 }, yamlOffset: 0, body: { text, line: 1 } };
  if (language && !/^ya?ml$/i.test(language)) {
    throw new LoopError(file, line, `expected YAML frontmatter, got "${opening}". Leave only --- on this line.`);
  }

  // gray-matter runs the code under a `---js` line, so it only ever sees a bare one. Its own YAML engine is replaced
  // because that one keeps no positions.
  const rest = text.slice(start + opening.length);
  const yaml = matter(`---${rest}`, { engines: { yaml: () => ({}) } }).matter;
  const [closing] = /^\n-{3,}[ \t]*(?:\n|$)/.exec(rest.slice(yaml.length)) ?? [];
  if (closing === undefined) {
    throw new LoopError(file, line, "the frontmatter is not closed. End it with a line that holds only ---.");
  }
  const bodyStart = start + opening.length + yaml.length + closing.length;
  return {
    yaml: { text: `${yaml}\n`, line },
    yamlOffset: start + opening.length,
    body: { text: text.slice(bodyStart), line: lineAt(text, bodyStart) },
  };
}

/** The text with line feeds only, and with every character at its old offset. */
export function withLineFeeds(text: string): string {
  return text.replaceAll("\r\n", " \n").replaceAll("\r", "\n");
}

/** The offset past the blank lines and HTML comments, such as a licence, that open a file. */
function skipPreamble(text: string): number {
  let offset = 0;
  for (const [skipped] of text.matchAll(/\s+|<!--.*?-->/gsy)) offset += skipped.length;
  return offset;
}
