export const RUN_ARGUMENT = ["[run]", "a run's id, or the start of it (default: this project's latest)"] as const;

/** The closing section of a `--help`. */
export function examples(...lines: string[]): string {
  return `\n${lines.length === 1 ? "Example" : "Examples"}:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
