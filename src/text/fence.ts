/** Text as a Markdown code block, with a fence that nothing inside can close. */
export function fence(text: string, language = ""): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const marks = "`".repeat(longestRun + 1);
  return `${marks}${language}\n${text}\n${marks}`;
}
