import { UserError } from "../text/user-error.js";

/** Stands for a variable in a script that is being prepared. No command line can hold a NUL of its own. */
export function markVariable(variable: string): string {
  return `\0${variable}\0`;
}

export const VARIABLE_MARK = /\0(\w+)\0/g;

/**
 * Turns each mark in a script into an expansion of its variable, quoted as its place needs, so that the value is one
 * word and is never read as code. Throws a `UserError` for a quote or substitution that is not closed.
 */
export function expandMarks(script: string): string {
  const reader = new ScriptReader(script);
  reader.readCode(null);
  return reader.output.join("");
}

interface HereDocument {
  delimiter: string;
  isQuoted: boolean;
  skipsTabs: boolean;
  /** Where in the output the delimiter stands. */
  position: number;
}

/** Follows the quoting of a POSIX shell script while copying it. */
class ScriptReader {
  readonly output: string[] = [];
  private offset = 0;
  private readonly hereDocuments: HereDocument[] = [];

  constructor(private readonly script: string) {}

  /** Unquoted text, up to the end of the substitution that it is in. */
  readCode(closer: ")" | "`" | null): void {
    let parentheses = 0;
    // Within `case`, a pattern ends with a parenthesis that nothing opened.
    let cases = 0;
    while (!this.isAtEnd) {
      if (closer === "`" && this.copy(/`/y)) return;
      if (closer === ")" && parentheses === 0 && cases === 0 && this.copy(/\)/y)) return;

      if (this.copy(/\(/y)) parentheses += 1;
      else if (this.copy(/\)/y)) parentheses = Math.max(parentheses - 1, 0);
      else if (this.copy(/(?<![^\s;&|(`])case(?=\s+\S+\s+in\s)/y)) cases += 1;
      else if (this.copy(/(?<![^\s;])esac\b/y)) cases = Math.max(cases - 1, 0);
      else if (this.copy(/\n/y)) this.readHereDocuments();
      else if (this.copy(/"/y)) this.readExpanding('"');
      else if (!this.readComment() && !this.readSingleQuoted() && !this.readRedirection()) this.readNext(false);
    }
    if (closer !== null) throw unclosed(closer === ")" ? "$(" : "`");
  }

  /** Text in double quotes or in a here-document, where values expand but are not split. */
  private readExpanding(closer: '"' | null): void {
    while (!this.isAtEnd) {
      if (closer !== null && this.copy(/"/y)) return;
      this.readNext(true);
    }
    if (closer !== null) throw unclosed(closer);
  }

  private readNext(isQuoted: boolean): void {
    const [, before, variable] = this.take(/([\\$]?)\0(\w+)\0/y) ?? [];
    if (variable !== undefined) {
      // A `$` or a backslash just before the mark would otherwise join with the expansion.
      const literal = before === "$" || (before && isQuoted) ? `\\${before}` : "";
      this.output.push(literal, isQuoted ? `\${${variable}}` : `"\${${variable}}"`);
    } else if (this.copy(/\$\(\(/y)) this.readArithmetic();
    else if (this.copy(/\$\(/y)) this.readCode(")");
    else if (this.copy(/`/y)) this.readCode("`");
    else this.copy(/\\.|./sy);
  }

  /** Some shells run code that they find in an operand, so a value is made a number first. */
  private readArithmetic(): void {
    for (let depth = 2; depth > 0; ) {
      if (this.isAtEnd) throw unclosed("$((");
      const [, variable] = this.take(/\0(\w+)\0/y) ?? [];
      if (variable !== undefined) this.output.push(`$(printf %d "\${${variable}}")`);
      else if (this.copy(/\(/y)) depth += 1;
      else if (this.copy(/\)/y)) depth -= 1;
      else this.readNext(true);
    }
  }

  private readComment(): boolean {
    const [comment] = this.take(/(?<![^\s;&|(])#.*/y) ?? [];
    if (comment !== undefined) this.output.push(comment.replace(VARIABLE_MARK, ""));
    return comment !== undefined;
  }

  private readSingleQuoted(): boolean {
    if (this.script[this.offset] !== "'") return false;
    const [quoted] = this.take(/'[^']*'/y) ?? [];
    if (quoted === undefined) throw unclosed("'");
    this.output.push(quoted.replace(VARIABLE_MARK, (_, variable) => `'"\${${variable}}"'`));
    return true;
  }

  private readRedirection(): boolean {
    if (this.copy(/<<</y)) return true;
    const [, operator, word] = this.take(/(<<-?[ \t]*)((?:'[^'\0]*'|"[^"\0]*"|[^\s;&|<>()'"\0])+)/y) ?? [];
    if (operator === undefined || word === undefined) return false;
    const delimiter = word.replace(/['"\\]/g, "");
    const position = this.output.push(operator, word) - 1;
    this.hereDocuments.push({ delimiter, isQuoted: delimiter !== word, skipsTabs: operator.includes("-"), position });
    return true;
  }

  private readHereDocuments(): void {
    for (const { delimiter, isQuoted, skipsTabs, position } of this.hereDocuments.splice(0)) {
      let text = "";
      while (!this.isAtEnd) {
        const [line = ""] = this.take(/[^\n]*\n?/y) ?? [];
        if (line.replace(skipsTabs ? /^\t+|\n$/g : /\n$/, "") === delimiter) break;
        text += line;
      }
      if (!text.endsWith("\n") && text !== "") text += "\n";
      if (!text.includes("\0")) {
        this.output.push(text, delimiter, "\n");
        continue;
      }
      // Nothing expands under a quoted delimiter, so it becomes a bare one over text that is escaped instead.
      const reader = new ScriptReader(isQuoted ? text.replace(/[\\$`]/g, "\\$&") : text);
      reader.readExpanding(null);
      this.output[position] = "END_OF_RALPH_TEXT";
      this.output.push(reader.output.join(""), "END_OF_RALPH_TEXT\n");
    }
  }

  private get isAtEnd(): boolean {
    return this.offset >= this.script.length;
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.offset;
    const match = pattern.exec(this.script);
    if (match) this.offset = pattern.lastIndex;
    return match;
  }

  private copy(pattern: RegExp): boolean {
    const match = this.take(pattern);
    if (match) this.output.push(match[0]);
    return match !== null;
  }
}

export function unclosed(opener: string): UserError {
  return new UserError(
    `the command line has a ${opener} that is never closed. Close it, or escape it with a backslash.`,
  );
}
