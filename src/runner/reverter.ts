import { join } from "node:path";
import { Note } from "../workspace/note.js";
import { isTouchedByOthers, type RevertResult, revertTo } from "../workspace/revert.js";
import { type Checkpoint, type Snapshots, takeCheckpoint } from "../workspace/snapshots.js";
import type { Run } from "./run.js";

/** Work that the gates have yet to keep or reject: one turn, and those that retry it. */
interface Attempt {
  iteration: number;
  /** The settings of the gates that passed or failed before it, as JSON. */
  gates: string;
  start: Checkpoint;
  /** Null during a turn, and for good if ralph was killed in it. */
  end: Checkpoint | null;
  /** Set before a revert touches anything: the gates that it is for, and the project as it found it. */
  reverting: { gates: string[]; from: Checkpoint } | null;
}

/** Knows what `on_regression: revert` would undo, even after a crash, and undoes it. */
export class Reverter {
  readonly #attempt: Note<Attempt | null>;
  /** The files that the gates' latest results are known to hold for. */
  #gatesSnapshot: string | null = null;

  constructor(
    private readonly run: Run,
    private readonly snapshots: Snapshots,
  ) {
    this.#attempt = new Note(join(snapshots.directory, "attempt.json"), null);
  }

  get hasAttempt(): boolean {
    return this.#current !== null;
  }

  /** The gates for which a revert was begun and never finished. */
  get unfinished(): string[] | null {
    return this.#current?.reverting?.gates ?? null;
  }

  /** A retry belongs to the same attempt, unless someone else changed the project during the wait. */
  beginTurn(before: Checkpoint): void {
    const iteration = this.run.state.iterations.at(-1)?.number;
    const start = this.#leadsTo(before)?.start ?? before;
    this.#attempt.set(
      this.#isOn && iteration ? { iteration, gates: this.#gates, start, end: null, reverting: null } : null,
    );
  }

  endTurn(end: Checkpoint): void {
    if (this.#current !== null) this.#attempt.set({ ...this.#current, end });
  }

  /** What the loop's own commands write before a retry is nobody else's edit, so the attempt goes on past it. */
  async spanning<Result>(commands: () => Promise<Result>): Promise<Result> {
    const goesOn = this.hasAttempt && this.#leadsTo(await takeCheckpoint(this.snapshots)) !== null;
    const result = await commands();
    if (goesOn) this.endTurn(await takeCheckpoint(this.snapshots));
    return result;
  }

  /** The work has been kept or undone. */
  close(): void {
    this.#attempt.set(null);
  }

  async noteGatesRan(): Promise<void> {
    this.#gatesSnapshot = this.#isOn ? await this.snapshots.take() : null;
  }

  forgetGates(): void {
    this.#gatesSnapshot = null;
  }

  /** Whether the gates' latest results still tell how things stood before the agent's work. */
  knowsGatesAt(now: Checkpoint): boolean {
    if (this.#gatesSnapshot === null) return false;
    return this.#gatesSnapshot === now.snapshot || this.#leadsTo(now) !== null;
  }

  /** After a resume: why the attempt can no longer be told from what others did. Null if it can. */
  async findDoubt(): Promise<string | null> {
    const attempt = this.#current;
    if (attempt === null) return null;
    const last = attempt.reverting?.from ?? attempt.end;
    if (last === null) return "ralph was killed during the turn, so later edits cannot be told from the agent's";
    if (attempt.gates !== this.#gates) return "the gates have been changed since";
    const isTouched = await isTouchedByOthers(this.snapshots, attempt.start, last, this.run.plan.loop.file);
    return isTouched ? "the project has changed since the run was interrupted" : null;
  }

  /** With a revert comes the snapshot that it went back to. */
  async revert(gates: string[]): Promise<RevertResult & { target: string }> {
    const attempt = this.#current;
    if (!attempt?.end) throw new Error("There is no finished turn to revert");
    const { state, plan } = this.run;
    const { start, end } = attempt;
    this.#attempt.set({ ...attempt, reverting: { gates, from: await takeCheckpoint(this.snapshots) } });
    const name = `${state.id.slice(0, 8)}-${state.turn?.turn}`;
    const result = await revertTo(this.snapshots, start, { after: end, name, loopFile: plan.loop.file });
    return { ...result, target: start.snapshot };
  }

  get #isOn(): boolean {
    return this.run.settings.onRegression === "revert";
  }

  get #gates(): string {
    return JSON.stringify(this.run.settings.gates);
  }

  get #current(): Attempt | null {
    const attempt = this.#attempt.value;
    return this.#isOn && attempt?.iteration === this.run.state.iterations.at(-1)?.number ? attempt : null;
  }

  /** The attempt, if it left the project like this. */
  #leadsTo({ snapshot, position }: Checkpoint): Attempt | null {
    const end = this.#current?.end;
    return end?.snapshot === snapshot && end.position.head === position.head ? this.#current : null;
  }
}
