import { existsSync, readFileSync } from "node:fs";
import { writeFileSync } from "atomically";

/** A small value that must outlive a crash, kept as JSON beside a run's snapshots. */
export class Note<Value> {
  #value: Value;

  constructor(
    private readonly file: string,
    initial: Value,
  ) {
    this.#value = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : initial;
  }

  get value(): Value {
    return this.#value;
  }

  set(value: Value): void {
    const text = JSON.stringify(value);
    if (text !== JSON.stringify(this.#value)) writeFileSync(this.file, text);
    this.#value = value;
  }
}
