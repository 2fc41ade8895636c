import { setFrontmatterKey } from "../edit-frontmatter.js";
import type { Field } from "../field.js";
import { parseMarkdown } from "../read.js";
import { rewriteFile } from "../rewrite-file.js";
import { PLAN_STATES, type PlanStatus } from "./poe-frontmatter.js";

/** Any other word after `status:`, such as `draft`, is the document's own business. */
const FLAT_STATES: readonly unknown[] = [...PLAN_STATES, "pending", "cancelled", "overbake_abort"];

/** Brings a plan's `status` up to date, in the form that it has there. A plan without one is left alone. */
export function writeStatus(file: string, { state, iteration }: PlanStatus): void {
  rewriteFile(file, (saved) => {
    const root = readSaved(saved, file);
    const status = root.at("status");
    const set = (text: string, value: string | number, ...path: string[]) => setFrontmatterKey(text, file, path, value);

    if (status.value === null) return setFrontmatterKey(saved, file, ["status"], { state, iteration });
    if (status.isMap) return set(set(saved, state, "status", "state"), iteration, "status", "iteration");
    if (!FLAT_STATES.includes(status.value)) return saved;
    const withState = set(saved, state, "status");
    return root.at("iteration").isAbsent ? withState : set(withState, iteration, "iteration");
  });
}

/** The frontmatter of a file's text as it was saved. */
export function readSaved(saved: string, file: string): Field {
  return parseMarkdown(saved.replace(/\r\n?/g, "\n"), file).root;
}
