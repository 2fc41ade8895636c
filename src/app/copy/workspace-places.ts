import { join } from "node:path";
import type { Race } from "../race/contenders.js";
import type { PreparePlace } from "../race/places.js";

/** A loop that works on a copy needs no worktree: each run makes its own, under `NN-model` if a root is given. */
export function workspacePlaces({ contenders }: Race): PreparePlace {
  return async ({ id, label, recipe }) => {
    const number = String(contenders.findIndex((other) => other.id === id)).padStart(2, "0");
    const workspaceRoot =
      recipe.workspaceRoot && join(recipe.workspaceRoot, `${number}-${label.replace(/[/:\s]/g, "_")}`);
    return { recipe: { ...recipe, workspaceRoot }, discard: async () => {} };
  };
}
