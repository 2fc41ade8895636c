/** Fences longer than this close as if they were this long, which keeps the search for their ends short. */
const LONGEST_FENCE = 32;

/**
 * Markdown without the HTML comments that stand outside code fences. As in ralphify, a fence may open in the middle
 * of a line and closes at the start of one, and a fence or comment that never closes is plain text.
 */
export function stripComments(markdown: string, replace: (comment: string) => string = () => ""): string {
  const openers = /<!--|`{3,}|~{3,}/g;
  const neverClosed = new Set<string>();
  let kept = "";
  let copiedTo = 0;

  const findEnd = (opener: string, from: number): number | null => {
    const isComment = opener === "<!--";
    if (!neverClosed.has(opener)) {
      const closer = new RegExp(isComment ? "-->" : `\\n[ \\t]*${opener}+`, "g");
      closer.lastIndex = from;
      if (closer.test(markdown)) return closer.lastIndex;
      neverClosed.add(opener);
    }
    return isComment || opener.length === 3 ? null : findEnd(opener.slice(1), from);
  };

  for (let match = openers.exec(markdown); match; match = openers.exec(markdown)) {
    const end = findEnd(match[0].slice(0, LONGEST_FENCE), openers.lastIndex);
    if (end === null) continue;
    openers.lastIndex = end;
    if (match[0] !== "<!--") continue;
    kept += markdown.slice(copiedTo, match.index) + replace(markdown.slice(match.index, end));
    copiedTo = end;
  }
  return kept + markdown.slice(copiedTo);
}

/** Markdown without its comments, and with every other line at its own number. */
export function blankComments(markdown: string): string {
  return stripComments(markdown, (comment) => comment.replace(/[^\n]+/g, ""));
}
