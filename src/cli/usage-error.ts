/** Commander's messages, each with the words that ralph's other errors would use. */
const REWORDINGS: [pattern: RegExp, replacement: string][] = [
  [/^option '(?:-\w, )?(--[\w-]+) [^']*' argument '(.*)' is invalid\./s, '$1 cannot be "$2".'],
  [/^option '(?:-\w, )?(--[\w-]+) ([^']*)' argument missing$/, "$1 needs a value: $1 $2."],
  [/^unknown option '(.*)'/, "Unknown flag $1."],
  [/^unknown command '(.*)'/, 'Unknown command "$1".'],
  [/^missing required argument '(.*)'/, "The <$1> is missing."],
  [/^too many arguments for '(.*)'\..*/, "Too many values for ralph $1. Quote a value that has spaces."],
  [/\n\((Did you mean .*)\)$/, " $1"],
];

/** One line, with the next step in it, for a command line that commander has refused. */
export function describeUsageError(printed: string): string {
  const message = REWORDINGS.reduce(
    (text, [pattern, replacement]) => text.replace(pattern, replacement),
    printed.replace(/^error: /, "").trim(),
  );
  return /Did you mean|Expected|needs a value/.test(message) ? message : `${message} --help shows what is expected.`;
}
