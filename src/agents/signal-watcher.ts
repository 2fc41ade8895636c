import { stripControlCodes } from "../text/control-codes.js";

const OPENING_TAG = "<promise>";
const CLOSING_TAG = "</promise>";
/** A fence may be indented, or follow the mark of a list item or a quotation. */
const FENCE = /^(?:[-*+•>] +|\d+[.)] +)*(`{3,}(?!.*`)|~{3,})(.*)$/;

interface LineInContext {
  line: string;
  /** The nearest line above it that is not blank. */
  previous: string;
}

/** Looks for the completion signal in an agent's words: at the end of a line, outside code fences, and not an echo. */
export class SignalWatcher {
  isGiven = false;
  #fence: string | null = null;
  #previous = "";
  #promptLines: { signals: LineInContext[]; last: LineInContext | undefined } | undefined;

  constructor(
    private readonly signal: string,
    private readonly prompt: string,
  ) {}

  read(lines: string): void {
    if (this.isGiven) return;
    if (this.#fence !== null || lines.includes(CLOSING_TAG) || lines.includes("```") || lines.includes("~~~")) {
      for (const line of lines.split("\n")) this.#readLine(line.trim());
    } else {
      const text = lines.trimEnd();
      this.#previous = text.slice(text.lastIndexOf("\n") + 1) || this.#previous;
    }
  }

  endMessage(): void {
    this.#fence = null;
    this.#previous = "";
  }

  #readLine(line: string): void {
    if (line === "") return;
    const said = { line, previous: this.#previous };
    this.#previous = line;
    const { signals, last } = this.#readPrompt();

    const [, fence, info] = FENCE.exec(line) ?? [];
    if (this.#fence !== null) {
      if (fence?.startsWith(this.#fence) && info === "") this.#fence = null;
    } else if (fence !== undefined) this.#fence = fence;
    else if (this.#endsWithSignal(line)) {
      const echoed = signals.find((written) => isEchoOfSignal(said, written));
      this.isGiven ||= echoed === undefined;
      // Nothing marks an echo of the prompt's first line, so only its first appearance is taken for one.
      if (echoed?.previous === "" && isBareTag(echoed)) signals.shift();
    }
    // A fence that an echoed prompt leaves open must not hide what the agent says next.
    if (last !== undefined && repeats(said, last)) this.#fence = null;
  }

  #endsWithSignal(line: string): boolean {
    const start = line.endsWith(CLOSING_TAG) ? line.lastIndexOf(OPENING_TAG) : -1;
    return start !== -1 && line.slice(start + OPENING_TAG.length, -CLOSING_TAG.length).trim() === this.signal.trim();
  }

  #readPrompt() {
    if (this.#promptLines === undefined) {
      const lines = stripControlCodes(this.prompt)
        .split("\n")
        .map((line) => line.trim())
        .filter((line) => line !== "")
        .map((line, index, all) => ({ line, previous: all[index - 1] ?? "" }));
      this.#promptLines = { signals: lines.filter(({ line }) => this.#endsWithSignal(line)), last: lines.at(-1) };
    }
    return this.#promptLines;
  }
}

/** A prompt may hold the bare tag just as the agent is to say it. Then only the line above tells the two apart. */
function isEchoOfSignal(said: LineInContext, written: LineInContext): boolean {
  return isBareTag(written) ? repeats(said, written) : said.line.endsWith(written.line);
}

function isBareTag({ line }: LineInContext): boolean {
  return line.lastIndexOf(OPENING_TAG) === 0;
}

/** Only the ends of lines are compared, because an echo often has a prefix such as `> `. */
function repeats(said: LineInContext, written: LineInContext): boolean {
  return said.previous.endsWith(written.previous) && said.line.endsWith(written.line);
}
