import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { SourceTree } from "../workspace/source-tree.js";
import type { GateRun } from "./findings.js";

/** What the gates said of the code before the agent touched it. */
export interface Baseline {
  /** By path, then by line number: 1 where the line had a failing verdict of its own. */
  failing: ReadonlyMap<string, Uint8Array>;
  /** The names of the gates that judged lines. */
  lineGates: readonly string[];
}

interface StoredBaseline {
  failing: [path: string, base64: string][];
  lineGates: string[];
}

/** Without a readable cache no older line counts as gained, which can only understate a run. */
export function readBaseline(file: string): Baseline {
  try {
    const stored: StoredBaseline = JSON.parse(readFileSync(file, "utf8"));
    const failing = new Map(stored.failing.map(([path, flags]) => [path, Buffer.from(flags, "base64")]));
    return { failing, lineGates: [...stored.lineGates] };
  } catch {
    return { failing: new Map(), lineGates: [] };
  }
}

export function writeBaseline(file: string, tree: SourceTree, runs: readonly GateRun[]): Baseline {
  const failing = new Map<string, Buffer>();
  for (const { lines } of runs) {
    if (lines === null || lines === "all failed") continue;
    for (const [path, flags] of lines.failing) {
      const codeLines = tree.files.get(path)?.codeLines ?? new Uint32Array();
      const byNumber = failing.get(path) ?? Buffer.alloc((codeLines.at(-1) ?? 0) + 1);
      codeLines.forEach((line, index) => {
        if (flags[index] === 1) byNumber[line] = 1;
      });
      failing.set(path, byNumber);
    }
  }

  const lineGates = runs.filter(({ lines }) => lines !== null).map(({ name }) => name);
  if (lineGates.length > 0) {
    const stored: StoredBaseline = {
      failing: [...failing].map(([path, flags]) => [path, flags.toString("base64")]),
      lineGates,
    };
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(`${file}.new`, JSON.stringify(stored), { mode: 0o600 });
    renameSync(`${file}.new`, file);
  }
  return { failing, lineGates };
}
