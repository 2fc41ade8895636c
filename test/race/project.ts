import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { createSandbox, loopFile } from "../support/sandbox.js";

/** Stands in for Claude Code. It runs `$WORK` with `$model` and `$prompt` set, and a model named `usd2` costs $2. */
export const CLAUDE = `#!/bin/sh
model=\${RALPH_MODEL:-default}
prompt=$(cat)
hold() { touch "$HOME/at-$model"; until [ -e "$HOME/go" ]; do sleep 0.05; done; }
eval "$WORK" >&2
cost=$(echo "$model" | sed -n 's/.*usd\\([0-9]*\\).*/\\1/p')
echo '{"type":"result","subtype":"success","is_error":false,"result":"Worked.","total_cost_usd":'"\${cost:-1}"',"modelUsage":{"m":{"inputTokens":900,"outputTokens":100,"costUSD":'"\${cost:-1}"'}}}'
`;

/** A repository with a loop that is done once the agent has written answer.txt. */
export function createProject({ work = 'echo "$model" > answer.txt', frontmatter = {}, files = {}, git = true } = {}) {
  const loop = loopFile({ agent: "claude", iterations: 1, verify: "test -f answer.txt", ...frontmatter });
  const sandbox = createSandbox({ git, files: { "loop/RALPH.md": loop, ...files }, env: { WORK: work } });
  mkdirSync(join(sandbox.root, "bin"));
  writeFileSync(join(sandbox.root, "bin/claude"), CLAUDE, { mode: 0o755 });
  sandbox.env.PATH = `${join(sandbox.root, "bin")}:${sandbox.env.PATH}`;
  const list = (folder) =>
    existsSync(join(sandbox.ralphHome, folder)) ? readdirSync(join(sandbox.ralphHome, folder)) : [];

  return Object.assign(sandbox, {
    /** Waits until these models' agents have called `hold`. */
    held: (...models) =>
      expect.poll(() => models.every((model) => existsSync(join(sandbox.home, `at-${model}`)))).toBe(true),
    release: () => writeFileSync(join(sandbox.home, "go"), ""),
    /** The project's runs, oldest first. */
    runs: async () => (await sandbox.json("runs")).reverse(),
    show: (run, file) => sandbox.git("show", `${run.worktree.branch}:${file}`),
    traces: () => [
      ...sandbox.git("for-each-ref", "--format=%(refname)", "refs/heads/ralph").split("\n").filter(Boolean),
      ...list("worktrees"),
      ...list("runs"),
    ],
  });
}
