import { realpathSync } from "node:fs";
import { basename, relative } from "node:path";
import type { Loop } from "../loop/loop.js";
import type { RunListener } from "../meter/listener.js";
import { buildBrief, buildReport } from "../meter/report.js";
import type { Report } from "../meter/report-shape.js";
import { findProcess, type ProcessEntry } from "../process/process-table.js";
import type { Program } from "../process/program.js";
import { Supervisor } from "../process/supervisor.js";
import type { ControlQueue } from "../runner/controls.js";
import { listSome } from "../runner/feedback.js";
import type { Plan } from "../runner/plan.js";
import { Recorder } from "../runner/recorder.js";
import { Run } from "../runner/run.js";
import { runLoop } from "../runner/run-loop.js";
import { cacheBrief } from "../store/briefs.js";
import { Journal } from "../store/journal.js";
import { acquireLock } from "../store/lock.js";
import type { RunFolder } from "../store/run-folder.js";
import { type RunStore, unwritableHome } from "../store/store.js";
import { plural } from "../text/count.js";
import { Secrets } from "../text/secrets.js";
import { UserError } from "../text/user-error.js";
import { findRepository, type Repository } from "../workspace/repository.js";
import { copyLogsTo } from "./log-directory.js";
import { codeGatesOf, type Extensions, makePlan } from "./plan.js";
import { commitWorktree } from "./race/results.js";
import { type Recipe, reloadLoop } from "./recipe.js";
import { openRecordKeepers } from "./record-keepers.js";
import { findKeysNeedingGit, findMissingAgents } from "./requirements.js";

/** What a run is given by whoever starts or resumes it. */
export interface Surroundings {
  store: RunStore;
  environment: NodeJS.ProcessEnv;
  controls: ControlQueue;
  listeners: readonly RunListener[];
  extensions?: Extensions;
}

export interface Session {
  id: string;
  recipe: Recipe;
  plan: Plan;
  isWorktree: boolean;
  /** Records the opening event. The run is locked by then, and nothing has been started. */
  open(run: Run): void;
  /** What to do in place of the loop. */
  drive?(run: Run): Promise<void>;
}

/** One stretch of a run in this process, from its start or resume to its end. Rejects only if it never began. */
export async function holdSession(session: Session, surroundings: Surroundings): Promise<Report> {
  const { store, environment } = surroundings;
  const { recipe, plan } = session;
  // A workspace is no part of any repository that it may lie in.
  const repository = plan.loop.workspace ? null : await findRepository(recipe.project, environment);
  refuseWhatIsLacking(plan.loop, recipe, repository, surroundings);

  let run: Run | undefined;
  const onLeftovers = (leftovers: ProcessEntry[], program: Program) =>
    run?.recorder.warn(describeLeftovers(leftovers, program));
  const supervisor = new Supervisor({ environment, onLeftovers });
  const owner = { pid: process.pid, startTime: findProcess(process.pid)?.startTime ?? "" };
  const claim = { ...owner, runId: session.id, marker: supervisor.marker, tree: repository?.root ?? recipe.project };
  const lock = await acquireLock(store, { ...claim, loopFile: realPathOr(recipe.file) });

  const closers: (() => unknown)[] = [lock.release, () => supervisor.close()];
  try {
    const logCopier =
      recipe.logDirectory === null ? null : copyLogsTo(recipe.logDirectory, store, (text) => run?.recorder.warn(text));
    const { folder, journal } = openRecord(store, session.id, owner);
    closers.push(() => journal.sync().finally(() => journal.close()));
    const secrets = new Secrets(environment);
    const recorder = new Recorder(session.id, journal, secrets);
    const keepers = openRecordKeepers(session, { launcher: supervisor, secrets, warn: (text) => recorder.warn(text) });
    run = new Run({
      ...{ plan, repository, folder, recorder, secrets, environment },
      source: {
        read: () => reloadLoop(recipe),
        plan(edited, current) {
          // A run that was given a copy of the loop's directory keeps it.
          const loop = { ...edited, directory: current.loop.directory };
          refuseWhatIsLacking(loop, recipe, repository, surroundings);
          const isSameDeadline = loop.settings.budget.until === current.loop.settings.budget.until;
          return makePlan(
            loop,
            recipe,
            surroundings.extensions ?? {},
            isSameDeadline ? current.terms.limits.until : null,
          );
        },
      },
      codeGates: codeGatesOf(plan.loop, surroundings.extensions),
      project: recipe.project,
      // A worktree lies inside RALPH_HOME, and must not be left out of its own snapshots.
      ownPaths: [store.home, recipe.logDirectory ?? []]
        .flat()
        .filter((path) => relative(realPathOr(path), recipe.project).startsWith("..")),
      isWorktree: session.isWorktree,
      controls: surroundings.controls,
      launcher: keepers.launcher,
    });

    const forwarder = await openForwarder(recipe, folder, recorder, environment);
    if (forwarder !== null) closers.push(() => forwarder.close());
    for (const listener of [logCopier, ...keepers.listeners, ...surroundings.listeners, run.hooks, forwarder])
      if (listener) recorder.listen(listener);

    session.open(run);
    for (const { runId, loopFile } of lock.neighbours) {
      recorder.warn(
        `Another loop is running in this work tree (${loopFile}, run ${runId}). Each will take the other's edits for its own agent's; --worktree keeps them apart.`,
      );
    }
    await (session.drive?.(run) ?? runLoop(run, commitWorktree));

    const { shownState } = recorder;
    if (!recorder.broken.aborted) cacheBrief(folder, buildBrief(shownState));
    return buildReport(shownState);
  } finally {
    // One that fails, as a flush to a full disk does, must not keep the others from running.
    for (const close of closers.reverse()) await Promise.allSettled([(async () => close())()]);
  }
}

function refuseWhatIsLacking(loop: Loop, recipe: Recipe, repository: Repository | null, surroundings: Surroundings) {
  const [lack] = [
    ...(surroundings.extensions?.createAgent ? [] : findMissingAgents(loop, recipe, surroundings.environment)),
    ...(repository === null ? findKeysNeedingGit(loop) : []),
  ];
  if (lack !== undefined) throw new UserError(lack);
}

function openRecord(store: RunStore, id: string, owner: { pid: number; startTime: string }) {
  const folder = store.create(id);
  store.makeDirectory("runs", id, "iterations");
  try {
    folder.writeOwner(owner);
    return { folder, journal: new Journal(folder.journal) };
  } catch (error) {
    throw unwritableHome(store.home, error);
  }
}

async function openForwarder(
  { meterUrl }: Recipe,
  folder: RunFolder,
  recorder: Recorder,
  environment: NodeJS.ProcessEnv,
) {
  if (meterUrl === null) return null;
  const { createForwarder } = await import("../server/forwarder.js");
  const onWarning = (message: string) => recorder.warn(message);
  return createForwarder({ url: meterUrl, token: environment.RALPH_METER_TOKEN, folder, onWarning });
}

function describeLeftovers(leftovers: readonly ProcessEntry[], { file }: Program): string {
  const names = listSome(leftovers.map(({ name, pid }) => `${name} (${pid})`));
  return `Ended ${plural(leftovers.length, "process", "processes")} that ${basename(file)} left running: ${names}`;
}

function realPathOr(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}
