const SECRET_NAME = /_(KEY|TOKEN|SECRET|PASSWORD)$/i;
const SHORTEST_SECRET = 8;
const WHOLE_MASK = /\[masked:\w+\]/g;
/** Where text may have been cut: at `…`, `[…]` or `[… 120 bytes cut …]`, and at a fence that quotes its end. */
const CUT_MARK = /(\n?\[…(?: [^\]\n]{1,40} …)?\]\n?|…|```\n)/;

/**
 * Hides the values of secret-looking environment variables. A mask names its variable, so a resumed run can put the
 * value back into its args and notes without the record ever holding it. A mere part of a value gets a mask that is
 * never put back.
 */
export class Secrets {
  /** By each text to hide. */
  readonly #masks = new Map<string, string>();
  /** By mask. */
  readonly #values = new Map<string, string>();
  readonly #pattern: RegExp | null;

  constructor(environment: Record<string, string | undefined>) {
    for (const [name, value] of Object.entries(environment)) {
      if (!SECRET_NAME.test(name) || value === undefined || value.length < SHORTEST_SECRET) continue;
      const mask = `[masked:${name}]`;
      this.#values.set(mask, value);
      // Output is shown a line at a time, in which a private key would never stand whole.
      for (const line of value.split("\n").map((text) => text.trim())) {
        if (line.length >= SHORTEST_SECRET && !this.#masks.has(line)) this.#masks.set(line, maskOfPart(mask));
      }
      this.#masks.set(value, mask);
      // Agents print JSON, where quotes, backslashes and line breaks are spelled differently.
      this.#masks.set(JSON.stringify(value).slice(1, -1), mask);
    }
    const longestFirst = [...this.#masks.keys()].sort((left, right) => right.length - left.length);
    const alternatives = longestFirst.map((value) => value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    this.#pattern = alternatives.length === 0 ? null : new RegExp(alternatives.join("|"), "g");
  }

  get isEmpty(): boolean {
    return this.#pattern === null;
  }

  mask(text: string): string {
    if (this.#pattern === null) return text;
    const masked = text.replace(this.#pattern, (value) => this.#masks.get(value) ?? "");
    // Splitting keeps the marks, at the odd places.
    const pieces = masked.split(CUT_MARK);
    return pieces
      .map((piece, index) => {
        if (index % 2 === 1) return piece;
        const withoutStart = index > 0 ? this.#maskCutStart(piece) : piece;
        return index < pieces.length - 1 ? this.#maskCutEnd(withoutStart) : withoutStart;
      })
      .join("");
  }

  /** A copy of JSON data with every string masked. */
  maskData<Data>(data: Data): Data {
    return this.isEmpty ? data : mapStrings(data, (text) => this.mask(text));
  }

  /** A copy of JSON data with each mask replaced by its variable's present value. */
  unmaskData<Data>(data: Data): Data {
    return mapStrings(data, (text) => text.replace(WHOLE_MASK, (mask) => this.#values.get(mask) ?? mask));
  }

  /** Splits text that is still arriving into what can be masked now, and an end that may be the start of a secret. */
  splitUnfinished(text: string): [ready: string, held: string] {
    let cut = text.length;
    for (const value of this.#masks.keys()) {
      const start = findUnfinished(text, value, 1);
      if (start !== -1) cut = Math.min(cut, start);
    }
    // A whole secret that spans the cut must stay in one piece.
    for (const { index, 0: value } of this.#pattern === null ? [] : text.matchAll(this.#pattern)) {
      if (index < cut && cut < index + value.length) cut = index;
    }
    return [text.slice(0, cut), text.slice(cut)];
  }

  #maskCutStart(text: string): string {
    const opening = text.slice(0, SHORTEST_SECRET);
    if (opening.length < SHORTEST_SECRET) return text;
    for (const [value, mask] of this.#masks) {
      for (let at = value.indexOf(opening); at !== -1; at = value.indexOf(opening, at + 1)) {
        if (text.startsWith(value.slice(at))) return maskOfPart(mask) + text.slice(value.length - at);
      }
    }
    return text;
  }

  #maskCutEnd(text: string): string {
    for (const [value, mask] of this.#masks) {
      const start = findUnfinished(text, value, SHORTEST_SECRET);
      if (start !== -1) return text.slice(0, start) + maskOfPart(mask);
    }
    return text;
  }
}

/** The names of the variables whose masks stand in JSON data. */
export function findMaskedNames(data: unknown): string[] {
  return [...new Set(JSON.stringify(data).match(WHOLE_MASK))].map((mask) => mask.slice("[masked:".length, -1));
}

/** Where `text` ends in a beginning of `value` that has at least `shortest` characters, or -1. */
function findUnfinished(text: string, value: string, shortest: number): number {
  const opening = value.slice(0, shortest);
  let start = text.indexOf(opening, text.length - value.length + 1);
  while (start !== -1 && !value.startsWith(text.slice(start))) start = text.indexOf(opening, start + 1);
  return start;
}

function maskOfPart(mask: string): string {
  return mask.replace("[masked:", "[masked part:");
}

function mapStrings<Data>(data: Data, change: (text: string) => string): Data {
  return JSON.parse(JSON.stringify(data, (_key, value) => (typeof value === "string" ? change(value) : value)));
}
