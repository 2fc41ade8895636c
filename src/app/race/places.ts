import type { RunListener } from "../../meter/listener.js";
import type { Report } from "../../meter/report-shape.js";
import type { Plan } from "../../runner/plan.js";
import { UserError } from "../../text/user-error.js";
import { type Extensions, makePlan } from "../plan.js";
import { loadLoop, type Recipe } from "../recipe.js";
import { findMissingAgents, findMissingStories } from "../requirements.js";
import type { Surroundings } from "../session.js";
import { type StartOptions, startRun } from "../start-run.js";
import type { Contender } from "./contenders.js";

/** Where one run works, apart from the user and from the other runs. */
export interface Place {
  /** The contender's recipe, with the place as its project. */
  recipe: Recipe;
  options?: StartOptions;
  /** Takes the place away again. It is called only when the run was refused, so that nothing has worked there. */
  discard(): Promise<void>;
}

/** Called as each run's turn comes. Calls may overlap, and one that fails must leave nothing behind. */
export type PreparePlace = (contender: Contender) => Promise<Place>;

/** Throws a `UserError` if a run would be refused wherever it worked. */
export function planAhead(recipe: Recipe, environment: NodeJS.ProcessEnv, extensions: Extensions = {}): Plan {
  const { loop } = loadLoop(recipe);
  const plan = makePlan(loop, recipe, extensions);
  const [lack] = [
    ...(extensions.createAgent ? [] : findMissingAgents(loop, recipe, environment)),
    ...findMissingStories(loop, recipe.project),
  ];
  if (lack !== undefined) throw new UserError(lack);
  return plan;
}

/** Runs a loop in a place that was made for it. A run that is refused leaves no place behind. */
export async function startInPlace(place: Place, surroundings: Surroundings, options: StartOptions): Promise<Report> {
  let hasBegun = false;
  const witness: RunListener = {
    onEvent() {
      hasBegun = true;
    },
  };
  const listeners = [witness, ...surroundings.listeners];
  try {
    return await startRun(place.recipe, { ...surroundings, listeners }, { ...options, ...place.options });
  } catch (error) {
    // Why it was refused matters more than a failure to tidy up.
    if (!hasBegun) await Promise.allSettled([place.discard()]);
    throw error;
  }
}
