/** A word as a POSIX shell needs it written. */
export function quoteWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Words as a command line that a person can paste. */
export function quoteWords(words: readonly string[]): string {
  return words.map(quoteWord).join(" ");
}
