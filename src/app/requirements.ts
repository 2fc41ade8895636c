import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Loop } from "../loop/loop.js";
import { describeAt } from "../loop/loop-error.js";
import { lineOfKey } from "../loop/read.js";
import { readStories, resolveStoriesFile } from "../loop/stories.js";
import { findProgram } from "../process/find-program.js";
import type { Program } from "../process/program.js";
import { createCommandAgent } from "./plan.js";
import type { Recipe } from "./recipe.js";

/** What a valid loop needs and this machine or project may lack. `run` refuses these, and `check` warns of them. */

export function findMissingAgents(loop: Loop, recipe: Recipe, environment: NodeJS.ProcessEnv): string[] {
  const isFromFile = recipe.overrides.agents === undefined && loop.settings.agents[0] !== recipe.fallbackAgent;
  return loop.settings.agents.flatMap((line) => {
    const lack = describeMissing(createCommandAgent(line, loop, recipe.project).program, environment);
    if (lack === null) return [];
    const problem = `the agent ${lack}, or name another with ${isFromFile ? "`agent:` or " : ""}--agent.`;
    return [isFromFile ? describeAt(loop.file, lineOfKey(loop.file, "agent"), problem) : problem];
  });
}

/** Null when the program is there. */
export function describeMissing({ file, cwd }: Program, { PATH }: NodeJS.ProcessEnv): string | null {
  if (findProgram(file, cwd, PATH) !== null) return null;
  if (!file.includes("/")) return `"${file}" was not found on PATH. Install it`;
  return existsSync(resolve(cwd, file))
    ? `"${file}" is not executable. Run chmod +x on it`
    : `"${file}" was not found. Correct the path`;
}

export function findKeysNeedingGit({ file, settings }: Loop): string[] {
  const needs = {
    protect: settings.protect.length > 0,
    on_regression: settings.onRegression === "revert",
    stall: settings.stall !== null,
  };
  return Object.entries(needs)
    .filter(([, isSet]) => isSet)
    .map(([key]) => {
      const problem = `${key} needs snapshots, and the project is not in a git work tree. Run \`git init\` there, or remove the key.`;
      return describeAt(file, lineOfKey(file, key), problem);
    });
}

export function findMissingStories(loop: Loop, project: string): string[] {
  if (loop.settings.stories === null) return [];
  const file = resolveStoriesFile(loop, project);
  if (existsSync(file)) {
    // A file that is there but broken makes the loop invalid, on any machine.
    readStories(file);
    return [];
  }
  const problem = `the stories file ${loop.settings.stories} is neither in the loop's directory nor in the project. Write it, or correct the path.`;
  return [describeAt(loop.file, lineOfKey(loop.file, "stories"), problem)];
}
