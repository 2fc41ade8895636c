import { basename, relative } from "node:path";
import { scriptsOf } from "../loop/command-line.js";
import { LOOP_FILE } from "../loop/find.js";
import { type Ledger, openLedger } from "../workspace/lines/ledger.js";
import { realPath } from "../workspace/paths.js";
import type { Position } from "../workspace/position.js";
import { openProtection, type Protection } from "../workspace/protect.js";
import type { Repository } from "../workspace/repository.js";
import { type RevertResult, revertTo } from "../workspace/revert.js";
import {
  type Checkpoint,
  hasProgressed,
  openSnapshots,
  type Snapshots,
  takeCheckpoint,
} from "../workspace/snapshots.js";
import type { SourceTree } from "../workspace/source-tree.js";
import { listSome, restoredFeedback } from "./feedback.js";
import type { Run } from "./run.js";

const FILES_RECORDED = 100;

/** Tells the agent's work from everything else that happens to the project: it is what differs across a turn. */
export class Work {
  /** The latest snapshot that the line ledger has seen. */
  snapshot: string;
  /** Where a revert would go back to. */
  #iterationStart: Checkpoint | null = null;
  #lastTurn: { iteration: number; after: Checkpoint } | null = null;
  #afterGates: string | null = null;

  private constructor(
    private readonly run: Run,
    readonly snapshots: Snapshots,
    readonly baseline: string,
    private readonly ledger: Ledger,
    private protection: Protection,
  ) {
    this.snapshot = baseline;
  }

  /** Takes the baseline's snapshot, or for a resumed run goes on from what is on record. */
  static async open(run: Run, repository: Repository): Promise<Work> {
    const { folder, ownPaths } = run.parts;
    const snapshots = await openSnapshots(repository, folder.snapshots, { excluded: ownPaths });
    const baseline = run.state.baseline?.snapshot ?? (await snapshots.take());
    const { include, exclude } = run.settings.meter;
    // A prompt under any other name has no directory of its own, and may lie among the source files.
    const { file, directory } = run.plan.loop;
    const loopDirectory = basename(file) === LOOP_FILE ? directory : repository.project;
    const ledger = await openLedger(snapshots, { baseline, include, exclude, loopDirectory });
    return new Work(run, snapshots, baseline, ledger, await protect(run, snapshots, baseline));
  }

  get tree(): SourceTree {
    return this.ledger.current;
  }

  get protectedFiles(): number {
    return this.protection.size;
  }

  get canRevert(): boolean {
    return this.run.settings.onRegression === "revert" && this.#iterationStart !== null;
  }

  /** Takes in the changes that others have made: commands, gates, the user. */
  async catchUp(): Promise<Checkpoint> {
    const checkpoint = await takeCheckpoint(this.snapshots);
    await this.ledger.advance(checkpoint.snapshot, { author: "other" });
    this.snapshot = checkpoint.snapshot;
    return checkpoint;
  }

  async beforeTurn(): Promise<Checkpoint> {
    const before = await this.catchUp();
    // A retry belongs to the same piece of work, unless someone else changed the project during the wait.
    const last = this.#lastTurn?.iteration === this.run.state.iterations.at(-1)?.number ? this.#lastTurn?.after : null;
    const goesOn = last?.snapshot === before.snapshot && last.position.head === before.position.head;
    if (!goesOn) this.#iterationStart = before;
    return before;
  }

  /** Restores protected files, and records what is left as the work of the latest turn. */
  async afterTurn(before: Checkpoint): Promise<void> {
    const { recorder, state, settings, plan } = this.run;
    const { turn = 0, iterationNumber = 0 } = state.turn ?? {};
    const { restored, unrestored, recover, after } = await this.protection.enforce(before);
    if (recover !== null) {
      const files = restored.slice(0, FILES_RECORDED);
      recorder.emit("files_restored", { files, total: restored.length, undoCommand: recover });
      recorder.emit("feedback_added", { source: "protect", text: restoredFeedback(restored) });
    }
    this.#warnOfUnrestored(unrestored);

    await this.ledger.advance(after.snapshot, { author: "agent", before: before.position, after: after.position });
    this.snapshot = after.snapshot;
    this.#lastTurn = { iteration: iterationNumber, after };
    const rules = { ignore: settings.stall?.ignore ?? [], loopFile: plan.loop.file };
    const [changes, progressed] = await Promise.all([
      this.snapshots.changes(before.snapshot, after.snapshot),
      hasProgressed(this.snapshots, before, after, rules),
    ]);
    const loopFile = relative(this.run.parts.project, realPath(plan.loop.file));
    const filesChanged = changes.filter(({ path }) => path !== loopFile).length;
    recorder.emit("work_recorded", { turn, snapshot: after.snapshot, filesChanged, progressed });
  }

  /** A crash may have come between a turn and the snapshot after it. */
  async finishAbandonedTurn(): Promise<void> {
    const { turn } = this.run.state;
    if (turn === null || turn.snapshot === null || turn.isRecorded) return;
    await this.afterTurn({ snapshot: turn.snapshot, position: turn.position as Position });
  }

  async revert(): Promise<RevertResult> {
    const start = this.#iterationStart;
    if (start === null) return { reverted: false, reason: "no turn has been taken" };
    const result = await revertTo(this.snapshots, start, { loopFile: this.run.plan.loop.file });
    if (!result.reverted) return result;
    this.#warnOfUnrestored(result.unrestored);
    await this.ledger.rewind(start.snapshot);
    this.snapshot = start.snapshot;
    await this.noteGatesRan();
    return result;
  }

  heldChanges(): Promise<string[]> {
    return this.protection.held();
  }

  async noteGatesRan(): Promise<void> {
    if (this.run.settings.onRegression === "revert") this.#afterGates = await this.snapshots.take();
  }

  /** Whether the gates' last results may no longer hold, through changes that no turn made. */
  async hasChangedSinceGates(): Promise<boolean> {
    const { snapshot } = await this.catchUp();
    if (this.#afterGates === null) return true;
    if (snapshot === this.#lastTurn?.after.snapshot) return false;
    return snapshot !== this.#afterGates;
  }

  async followSettings(): Promise<void> {
    this.protection = await protect(this.run, this.snapshots, this.baseline);
    this.#afterGates = null;
  }

  #warnOfUnrestored(files: readonly string[]): void {
    if (files.length === 0) return;
    this.run.recorder.warn(`Could not put back ${listSome(files)}: over 10 MB, or something is in the way.`);
  }
}

function protect({ plan: { loop }, parts }: Run, snapshots: Snapshots, baseline: string): Promise<Protection> {
  const files = scriptsOf(loop, parts.project);
  return openProtection(snapshots, { baseline, globs: loop.settings.protect, files, loopFile: loop.file });
}
