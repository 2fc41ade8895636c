import { join } from "node:path";
import type * as z from "zod";
import { UserError } from "../../text/user-error.js";
import { Field } from "../field.js";
import { isFile, type Places } from "../find.js";
import { readTextFile } from "../text-file.js";
import * as values from "../values.js";
import { parseYaml } from "../yaml-source.js";

export interface PoeConfig {
  planDirectory: string | undefined;
  tui: boolean | undefined;
}

/** The settings for plans. The environment beats the project's `.poe-code/config.json`, and that the home one. */
export function readPoeConfig({ project, home }: Places, environment: NodeJS.ProcessEnv): PoeConfig {
  const sections = [project, home]
    .map((directory) => join(directory, ".poe-code/config.json"))
    .filter(isFile)
    .map((file) => Field.root(parseYaml({ text: readTextFile(file), line: 1 }, file), []).at("ralph"));
  const setting = <Value>(key: string, schema: z.ZodType<Value>) =>
    sections
      .map((section) => section.at(key))
      .find((field) => !field.isEmpty && field.value !== "")
      ?.read(schema);

  const { POE_RALPH_PLAN_DIRECTORY, POE_RALPH_TUI } = environment;
  return {
    planDirectory: POE_RALPH_PLAN_DIRECTORY || setting("plan_directory", values.path),
    tui: POE_RALPH_TUI ? readSwitch(POE_RALPH_TUI) : setting("tui", values.flag),
  };
}

function readSwitch(text: string): boolean {
  const isOn = /^[01]$/.test(text) ? text === "1" : values.flag.safeParse(text).data;
  if (isOn === undefined) throw new UserError(`POE_RALPH_TUI is "${text}". Set it to true or false, or unset it.`);
  return isOn;
}
