const SECRET_NAME = /_(KEY|TOKEN|SECRET|PASSWORD)$/i;
const SHORTEST_SECRET = 8;

/**
 * Hides the values of secret-looking environment variables. A mask names its variable, so a resumed run can put the
 * value back into its args and notes without the record ever holding it.
 */
export class Secrets {
  readonly #masks = new Map<string, string>();
  readonly #values = new Map<string, string>();
  readonly #pattern: RegExp | null;

  constructor(environment: Record<string, string | undefined>) {
    for (const [name, value] of Object.entries(environment)) {
      if (!SECRET_NAME.test(name) || value === undefined || value.length < SHORTEST_SECRET) continue;
      const mask = `[masked:${name}]`;
      this.#values.set(mask, value);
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
    return this.#pattern === null ? text : text.replace(this.#pattern, (value) => this.#masks.get(value) ?? "");
  }

  /** A copy of JSON data with every string masked. */
  maskData<Data>(data: Data): Data {
    return this.isEmpty ? data : mapStrings(data, (text) => this.mask(text));
  }

  /** A copy of JSON data with each mask replaced by its variable's present value. */
  unmaskData<Data>(data: Data): Data {
    return mapStrings(data, (text) => text.replace(/\[masked:\w+\]/g, (mask) => this.#values.get(mask) ?? mask));
  }

  /** Splits text that is still arriving into what can be masked now, and an end that may be the start of a secret. */
  splitUnfinished(text: string): [ready: string, held: string] {
    let cut = text.length;
    for (const value of this.#masks.keys()) {
      let start = text.indexOf(value.charAt(0), text.length - value.length + 1);
      while (start !== -1 && !value.startsWith(text.slice(start))) start = text.indexOf(value.charAt(0), start + 1);
      if (start !== -1) cut = Math.min(cut, start);
    }
    // A whole secret that spans the cut must stay in one piece.
    for (const { index, 0: value } of this.#pattern === null ? [] : text.matchAll(this.#pattern)) {
      if (index < cut && cut < index + value.length) cut = index;
    }
    return [text.slice(0, cut), text.slice(cut)];
  }
}

function mapStrings<Data>(data: Data, change: (text: string) => string): Data {
  return JSON.parse(JSON.stringify(data, (_key, value) => (typeof value === "string" ? change(value) : value)));
}
