import { stripControlCodes } from "../text/control-codes.js";

const OPENING_TAG = "<promise>";
const CLOSING_TAG = "</promise>";
/** A fence may be indented, or follow the mark of a list item or a quotation. */
const FENCE = /^(?:[-*+•>] +|\d+[.)] +)*(`{3,}(?!.*`)|~{3,})(.*)$/;
const KEPT_LENGTH = 4000;
const COMPARED_LENGTH = 200;

interface PromptLine {
  line: string;
  /** The end of the nearest line above that has words. A fence or a rule is too common to tell an echo by. */
  above: string;
  /** How many lines up that one is. */
  distance: number;
}

/** Looks for the completion signal in an agent's words: at the end of a line, outside code fences, and not an echo. */
export class SignalWatcher {
  isGiven = false;
  #fence: string | null = null;
  /** The end of what has been said in this message since the last tag. */
  #before = "";
  #promptLines: { signals: PromptLine[]; last: PromptLine | undefined } | undefined;

  constructor(
    private readonly signal: string,
    private readonly prompt: string,
  ) {}

  read(lines: string): void {
    if (this.isGiven) return;
    if (this.#fence !== null || lines.includes(CLOSING_TAG) || lines.includes("```") || lines.includes("~~~")) {
      for (const line of lines.split("\n")) this.#readLine(line.trim());
    } else this.#remember(lines);
  }

  endMessage(): void {
    this.#fence = null;
    this.#before = "";
  }

  #readLine(line: string): void {
    if (line === "") return;
    const { signals, last } = this.#readPrompt();
    const endsEcho = last !== undefined && this.#repeats(line, last);

    const [, fence, info] = FENCE.exec(line) ?? [];
    if (this.#fence !== null) {
      if (fence?.startsWith(this.#fence) && info === "") this.#fence = null;
    } else if (fence !== undefined) this.#fence = fence;
    else if (this.#endsWithSignal(line)) {
      const echoed = signals.find((written) => this.#isEcho(line, written));
      this.isGiven ||= echoed === undefined;
      // Nothing marks an echo of the prompt's first line, so only its first appearance is taken for one.
      if (echoed?.above === "" && isDictated(echoed)) signals.shift();
    }
    if (this.#endsWithSignal(line)) this.#before = "";
    this.#remember(line);
    // A fence that an echoed prompt leaves open must not hide what the agent says next.
    if (endsEcho) this.#fence = null;
  }

  #remember(lines: string): void {
    const text = `${this.#before}\n${lines}`;
    this.#before = text.length > 2 * KEPT_LENGTH ? text.slice(-KEPT_LENGTH) : text;
  }

  #endsWithSignal(line: string): boolean {
    const start = line.endsWith(CLOSING_TAG) ? line.lastIndexOf(OPENING_TAG) : -1;
    return start !== -1 && line.slice(start + OPENING_TAG.length, -CLOSING_TAG.length).trim() === this.signal.trim();
  }

  /** A prompt may hold a line just as the agent is to say it. Then only what stands above tells the two apart. */
  #isEcho(line: string, written: PromptLine): boolean {
    return isDictated(written) ? this.#repeats(line, written) : line.endsWith(written.line);
  }

  /** Only the ends of lines are compared, because an echo often has a prefix such as `> `, on blank lines too. */
  #repeats(line: string, written: PromptLine): boolean {
    if (!line.endsWith(written.line)) return false;
    const before = this.#before.split("\n").filter((earlier) => earlier.trim() !== "");
    return (
      written.above === "" || before.slice(-written.distance).some((earlier) => earlier.trim().endsWith(written.above))
    );
  }

  #readPrompt() {
    if (this.#promptLines === undefined) {
      const lines = placeLines(stripControlCodes(this.prompt));
      this.#promptLines = { signals: lines.filter(({ line }) => this.#endsWithSignal(line)), last: lines.at(-1) };
    }
    return this.#promptLines;
  }
}

function placeLines(prompt: string): PromptLine[] {
  const placed: PromptLine[] = [];
  let words = { text: "", index: 0 };
  for (const [index, untrimmed] of prompt.split("\n").entries()) {
    const line = untrimmed.trim();
    if (line !== "") placed.push({ line, above: words.text, distance: index - words.index });
    if (/\p{L}/u.test(line)) words = { text: line.slice(-COMPARED_LENGTH), index };
  }
  return placed;
}

/** The bare tag, or the tag after a whole sentence: "All tests pass. <promise>…". An instruction runs on into it. */
function isDictated({ line }: PromptLine): boolean {
  return /(?:^|[.!]\s+)$/.test(line.slice(0, line.lastIndexOf(OPENING_TAG)));
}
