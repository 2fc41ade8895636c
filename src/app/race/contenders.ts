import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { isPreset } from "../../agents/create-agent.js";
import { UserError } from "../../text/user-error.js";
import { mergeOverrides, type Recipe } from "../recipe.js";

const LONGEST_SLUG = 40;

/** A race as it was asked for. */
export interface RaceRequest {
  /** Models for the loop's agent, or presets. One that is named twice runs twice. */
  models?: readonly string[];
  parallel?: number;
}

export interface Race {
  id: string;
  parallel: number;
  contenders: Contender[];
}

/** One run of a race. Its recipe still names the user's own project. */
export interface Contender {
  /** The id that its run will have. */
  id: string;
  /** The entry of `--models`, numbered from its second time on. */
  label: string;
  /** The label as the name of a folder or a part of a branch's. No two of a race share one. */
  slug: string;
  recipe: Recipe;
}

/** Works out each run of a race. It reads nothing and makes nothing. */
export function lineUp(recipe: Recipe, { models, parallel = 1 }: RaceRequest): Race {
  if (models === undefined) throw new UserError("--parallel is for a race. Name its models with --models a,b,c.");
  if (recipe.overrides.model !== undefined) {
    throw new UserError("Give --model for one run or --models for a race, not both.");
  }
  const id = randomUUID().slice(0, 8);
  const labels = numberRepeats(models, " #");
  const slugs = numberRepeats(models.map(toSlug), "_");
  const contenders = models.map((model, index): Contender => {
    const slug = slugs[index] as string;
    // A preset brings its own model, or its agent's default: the loop's `model` was meant for another agent.
    const choice = isPreset(model) ? { agents: [model], model: null } : { model };
    const overrides = mergeOverrides(recipe.overrides, { ...choice, tags: { race: id, model } });
    const logDirectory = recipe.logDirectory === null ? null : join(recipe.logDirectory, slug);
    return { id: randomUUID(), label: labels[index] as string, slug, recipe: { ...recipe, overrides, logDirectory } };
  });
  return { id, parallel, contenders };
}

/** Text as a name that git takes in a branch, and that a shell needs no quotes for. */
export function toSlug(text: string): string {
  const words = text.toLowerCase().match(/[a-z\d]+(?:\.\d+)*/g) ?? ["run"];
  return words.join("-").slice(0, LONGEST_SLUG).replace(/[-.]$/, "");
}

function numberRepeats(names: readonly string[], separator: string): string[] {
  return names.map((name, index) => {
    const earlier = names.slice(0, index).filter((other) => other === name).length;
    return earlier === 0 ? name : `${name}${separator}${earlier + 1}`;
  });
}
