const TICK_MS = 1000;
/** A tick that comes this late was held up by sleep or by Ctrl+Z, not by load. */
const LONGEST_TICK_MS = 5000;

/** A timeout that counts only the time in which this process was running, and that has no upper limit. */
export class AwakeTimer {
  #remainingMs: number;
  #lastTick = performance.now();
  #handle: NodeJS.Timeout;

  constructor(
    private readonly durationMs: number,
    private readonly onElapsed: () => void,
  ) {
    this.#remainingMs = durationMs;
    this.#handle = this.#schedule();
  }

  /** Starts the count again. It is cheap enough to call for every chunk of output. */
  restart(): void {
    this.#remainingMs = this.durationMs;
    this.#lastTick = performance.now();
  }

  cancel(): void {
    clearTimeout(this.#handle);
  }

  #schedule(): NodeJS.Timeout {
    return setTimeout(() => this.#tick(), Math.min(this.#remainingMs, TICK_MS));
  }

  #tick(): void {
    const now = performance.now();
    if (now - this.#lastTick < LONGEST_TICK_MS) this.#remainingMs -= now - this.#lastTick;
    this.#lastTick = now;
    if (this.#remainingMs > 0) this.#handle = this.#schedule();
    else this.onElapsed();
  }
}
