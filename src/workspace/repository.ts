import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { type Environment, type Git, projectGit } from "./git.js";
import { type RawPath, realPath, toRawPath } from "./paths.js";

/** The git work tree that holds a project. Its paths are absolute, with symlinks resolved. */
export interface Repository {
  root: string;
  /** The root, or a folder below it. */
  project: string;
  /** The project's path from the root, ending in a slash; empty when it is the root. */
  prefix: RawPath;
  /** Where this work tree's HEAD and index are kept. */
  gitDirectory: string;
  environment: Environment;
  /** Runs at the root. */
  git: Git;
  /** The branch that is checked out now; null for a detached HEAD. */
  branch(): Promise<string | null>;
}

/** Null outside a work tree, without git, and in a folder that the repository around it ignores. */
export async function findRepository(directory: string, environment: Environment): Promise<Repository | null> {
  const project = realPath(directory);
  if (!hasGitAbove(project)) return null;

  const here = projectGit(project, environment);
  const [root, gitDirectory] = await Promise.all([
    here.ask(["rev-parse", "--show-toplevel"]),
    here.ask(["rev-parse", "--absolute-git-dir"]),
  ]);
  if (!root || !gitDirectory) return null;
  const folder = relative(root, project);
  // Pinned, so that if `.git` is deleted during the run, git does not turn to a repository further up.
  const git = projectGit(root, environment).withVariables({ GIT_DIR: gitDirectory, GIT_WORK_TREE: root });
  if (folder !== "" && (await git.ask(["check-ignore", "--quiet", `./${folder}`])) !== null) return null;

  return {
    root,
    project,
    prefix: folder === "" ? "" : `${toRawPath(folder)}/`,
    gitDirectory,
    environment,
    git,
    branch: async () => (await git.ask(["symbolic-ref", "--quiet", "HEAD"]))?.replace(/^refs\/heads\//, "") ?? null,
  };
}

function hasGitAbove(directory: string): boolean {
  return existsSync(join(directory, ".git")) || (dirname(directory) !== directory && hasGitAbove(dirname(directory)));
}
