import { SECOND } from "../../text/duration.js";

const FRAME_MS = 100;
/** After a frame comes a rest this many times as long, so that a slow machine gives its time to the run. */
const REST_FACTOR = 8;

/** Decides when to paint: at once after a key, soon after news, and once a second for the clocks. */
export class Pacer {
  #timer: NodeJS.Timeout | undefined;
  #dueAt = Number.POSITIVE_INFINITY;
  #restedAt = 0;
  #isStopped = false;

  constructor(private readonly paint: () => void) {}

  now(): void {
    this.#paintAt(0);
  }

  soon(): void {
    this.#paintAt(this.#restedAt);
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
  }

  #paintAt(time: number): void {
    if (this.#isStopped || time >= this.#dueAt) return;
    this.#dueAt = time;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#tick(), Math.max(time - performance.now(), 0));
  }

  #tick(): void {
    const start = performance.now();
    this.#dueAt = Number.POSITIVE_INFINITY;
    this.paint();
    const restMs = (performance.now() - start) * REST_FACTOR;
    this.#restedAt = start + Math.min(Math.max(restMs, FRAME_MS), SECOND / 2);
    this.#paintAt(start + SECOND);
  }
}
