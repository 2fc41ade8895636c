import type { RunEvent } from "../meter/events.js";
import { applyEvent } from "../meter/fold.js";
import { closeWhatIsOpen } from "../meter/rules/session.js";
import { createRunState, type RunState } from "../meter/run-state.js";
import { openEventReader } from "./journal.js";
import type { JsonLinesReader } from "./json-lines.js";
import type { RunFolder } from "./run-folder.js";

/** How often a run in another process is looked at. */
export const FOLLOW_POLL_MS = 150;

/** Keeps the fold of a run in another process up to date, reading each event once. */
export class JournalFollower {
  readonly state: RunState;
  crashed = false;
  readonly #events: JsonLinesReader<RunEvent>;

  constructor(private readonly folder: RunFolder) {
    this.state = createRunState(folder.id);
    this.#events = openEventReader(folder.journal);
  }

  get isOver(): boolean {
    return this.crashed || this.state.end !== null;
  }

  /** Folds the events that were added since the last call, and passes each on once the state holds it. */
  catchUp(onEvent?: (event: RunEvent) => void): void {
    const { state } = this;
    // Asked first, or a run that ends between the two looks would seem to have crashed.
    const isAbandoned = this.folder.isAbandoned();
    for (const event of this.#events.read()) {
      applyEvent(state, event);
      onEvent?.(event);
    }
    this.crashed = isAbandoned && state.end === null;
    if (this.crashed) closeWhatIsOpen(state, state.lastEventAt);
  }
}
