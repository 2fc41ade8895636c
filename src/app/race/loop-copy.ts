import { cpSync, existsSync, lstatSync, realpathSync } from "node:fs";
import { basename, isAbsolute, join, relative, resolve } from "node:path";
import { listCommandLines, scriptsOf } from "../../loop/command-line.js";
import { isFile, LOOP_FILE } from "../../loop/find.js";
import type { Loop } from "../../loop/loop.js";
import { LoopError } from "../../loop/loop-error.js";
import { lineOfKey } from "../../loop/read.js";
import { resolveStoriesFile } from "../../loop/stories.js";
import type { Repository } from "../../workspace/repository.js";

/**
 * Gives a new worktree's run the loop's files, and returns the directory that is to stand for the loop's.
 * @param makePrivate names a folder outside the worktree, for a loop that has no place in it
 */
type CopyLoop = (worktree: string, makePrivate: () => string) => string;

/**
 * Decides how a worktree run gets scripts and stories of its own, so that it writes neither to the user's files nor to
 * another run's. A `LoopError` means that it cannot.
 */
export async function planLoopCopy(written: Loop, repository: Repository, home: string): Promise<CopyLoop> {
  const { root, project } = repository;
  const directory = realpathSync(written.directory);
  const loop = { ...written, directory };
  const stories = loop.settings.stories === null ? null : resolveStoriesFile(loop, project);
  const hasOwnStories = stories !== null && stories === resolve(directory, loop.settings.stories ?? "");
  const isInRepository = await belongsTo(repository, directory);
  if (stories !== null) requireCopyable(loop, stories, hasOwnStories && !isInRepository ? directory : root);

  // A prompt may lie anywhere, and a RALPH.md at the top of a project or a home: those folders are not the loop's.
  const isDedicated = basename(loop.file) === LOOP_FILE && !isWithin(directory, project) && !isWithin(directory, home);
  const files = isDedicated ? [directory] : namedScripts(loop, project);

  return (worktree, makePrivate) => {
    const counterpart = (path: string) => join(worktree, relative(root, path));
    if (stories !== null && (isInRepository || !hasOwnStories)) fillIn(stories, counterpart(stories), true);
    if (isInRepository) {
      for (const path of files) fillIn(path, counterpart(path));
      return existsSync(counterpart(directory)) ? counterpart(directory) : directory;
    }
    if (!hasOwnStories) return directory;
    const copy = makePrivate();
    fillIn(stories, join(copy, relative(directory, stories)), true);
    for (const path of files) fillIn(path, join(copy, relative(directory, path)));
    return copy;
  };
}

/** False, too, for a folder of a submodule or of a clone within the repository: a worktree does not hold those. */
async function belongsTo({ root, git }: Repository, directory: string): Promise<boolean> {
  if (!isWithin(root, directory)) return false;
  if ((await git.ask(["check-ignore", "--quiet", "--", directory])) !== null) return true;
  for (let path = directory; path !== root; path = resolve(path, ".."))
    if (existsSync(join(path, ".git"))) return false;
  return true;
}

function requireCopyable({ file, settings }: Loop, stories: string, copied: string): void {
  if (!isAbsolute(settings.stories ?? "") && isWithin(copied, stories)) return;
  const problem =
    `a run in a worktree needs its own copy of ${settings.stories}. ` +
    "Keep the file in the repository or in the loop's directory, and name it by a relative path.";
  throw new LoopError(file, lineOfKey(file, "stories"), problem);
}

function namedScripts(loop: Loop, project: string): string[] {
  const lines = [...loop.settings.agents, ...listCommandLines(loop).map(({ line }) => line)];
  const started = lines
    .flatMap((line) => /^\.\/[^\s;&|<>]+/.exec(line.trim()) ?? [])
    .map((word) => join(loop.directory, word));
  return [...scriptsOf(loop, project), ...started].filter((path) => isWithin(loop.directory, path) && isFile(path));
}

/** Copies what is not there yet. In a worktree, that is what git ignores. */
function fillIn(source: string, target: string, dereference = false): void {
  cpSync(source, target, {
    ...(dereference ? { dereference } : { verbatimSymlinks: true }),
    recursive: true,
    filter: (from, to) =>
      basename(from) !== ".git" && (lstatSync(to, { throwIfNoEntry: false })?.isDirectory() ?? true),
  });
}

function isWithin(directory: string, path: string): boolean {
  return !/^\.\.(?:\/|$)/.test(relative(directory, path));
}
