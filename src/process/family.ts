import { setTimeout as sleep } from "node:timers/promises";
import {
  findProcess,
  isRunning,
  listProcesses,
  newestProcessId,
  type ProcessEntry,
  type ProcessIdentity,
  readEnvironment,
} from "./process-table.js";

/** The time between asking a process to end and killing it. */
export const GRACE_MS = 3000;
const KILL_PATIENCE_MS = 1000;
const POLL_MS = 20;
/** Process ids cannot come full circle in this time, so a family this young has only ids above its leader's. */
const YOUNG_MS = 1000;

/**
 * A program and all that it started. No one sign finds them all: a child may leave the group, lose its parent, or
 * clear its environment. So a member is any process that has the group, a member for a parent, or the marker.
 */
export class Family {
  readonly #known = new Map<number, string>();
  readonly #startedAt = performance.now();

  /** @param marker text that only the members' environments hold */
  constructor(
    private readonly marker: string,
    private readonly leader: number | null,
    known: readonly ProcessIdentity[] = [],
  ) {
    for (const { pid, startTime } of known) this.#known.set(pid, startTime);
    const entry = leader === null ? null : findProcess(leader);
    if (entry !== null) this.#known.set(entry.pid, entry.startTime);
  }

  /** The members that were alive at the last look. */
  get known(): ProcessIdentity[] {
    return [...this.#known].map(([pid, startTime]) => ({ pid, startTime }));
  }

  /** Finds the living members and remembers them, so that they are still known after losing every sign. */
  look({ readsEnvironments = true } = {}): ProcessEntry[] {
    const others = this.#candidates().filter(({ pid }) => pid !== process.pid);
    const members = new Set(
      others.filter(
        ({ pid, group, startTime }) =>
          group === this.leader ||
          this.#known.get(pid) === startTime ||
          (readsEnvironments && readEnvironment(pid).includes(this.marker)),
      ),
    );
    // A set's iterator also visits what is added on the way, which reaches descendants at any depth.
    for (const { pid } of members) {
      for (const other of others) if (other.parent === pid || other.group === pid) members.add(other);
    }

    this.#known.clear();
    for (const { pid, startTime } of members) this.#known.set(pid, startTime);
    return [...members];
  }

  /** Sends SIGTERM to every member, and SIGKILL to those that outlast the grace. Resolves to those that it found. */
  async end(graceMs = GRACE_MS): Promise<ProcessEntry[]> {
    const killAt = performance.now() + graceMs;
    const found = new Map<number, ProcessEntry>();
    for (let members = this.look(); members.length > 0; members = this.look()) {
      const overdueMs = performance.now() - killAt;
      // A process that is stuck in the kernel, or belongs to another user, must not hold up the run.
      if (overdueMs > KILL_PATIENCE_MS) break;
      for (const member of members) {
        if (overdueMs >= 0) sendSignal(member.pid, "SIGKILL");
        else if (!found.has(member.pid)) sendSignal(member.pid, "SIGTERM");
        found.set(member.pid, member);
      }
      do await sleep(POLL_MS);
      while (performance.now() < killAt && members.some(isRunning));
    }
    return [...found.values()];
  }

  #candidates(): ProcessEntry[] {
    const { leader } = this;
    const newest = performance.now() - this.#startedAt < YOUNG_MS ? newestProcessId() : null;
    if (leader === null || newest === null || newest < leader) return listProcesses();
    if (newest === leader) return [findProcess(leader)].filter((entry) => entry !== null);
    return listProcesses((pid) => pid >= leader);
  }
}

/** Signals a process, or with a negative id a group. One that has ended meanwhile is no error. */
export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {}
}
