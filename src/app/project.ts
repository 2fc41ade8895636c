import { existsSync, realpathSync, statSync } from "node:fs";
import { UserError } from "../text/user-error.js";

/** The real path of the folder that the agent is to work in. `option` is how the user named it. */
export function findProject(path: string, option: string): string {
  if (existsSync(path) && statSync(path).isDirectory()) return realpathSync(path);
  throw new UserError(`${path} is not a directory. Give ${option} the folder that the agent is to work in.`);
}
