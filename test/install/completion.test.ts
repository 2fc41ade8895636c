import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { spawn } from "@lydell/node-pty";
import { expect, onTestFinished, test } from "vitest";
import { cliPath, createSandbox, loopFile } from "../support/sandbox.js";

/** Each shell's start, and the line for its start-up file that docs/install.md gives. */
const SHELLS = {
  bash: ["bash --norc --noprofile", 'eval "$(ralph completion bash)"'],
  zsh: ["zsh -f", "autoload -U compinit && compinit -u; source <(ralph completion zsh)"],
  "zsh, from fpath": ["zsh -f", "ralph completion zsh > ~/_ralph; fpath+=(~); autoload -U compinit && compinit -u"],
  fish: ["fish --no-config", "ralph completion fish | source"],
};
const ODD_NAME = "odd $(touch ran) name";

test.for(Object.entries(SHELLS))("Tab completes in %s", async ([, [start, setUp]]) => {
  const loop = loopFile({ agent: "true", args: ["focus"] });
  const files = { "ralphs/mine/RALPH.md": loop, [`ralphs/${ODD_NAME}/RALPH.md`]: loop, "task.md": "", typed: "" };
  const sandbox = createSandbox({ files });
  await sandbox.ralph("run", "mine", "-n", "1");
  const { id } = await sandbox.json("report");

  // Completion reaches the real command. A line that is entered only has its words written down.
  const bin = join(sandbox.root, "bin");
  mkdirSync(bin);
  symlinkSync(cliPath, join(bin, "real"));
  const record = `printf '%s|' "$@" >> typed; echo >> typed`;
  sandbox.write({ "../bin/ralph": `#!/bin/sh\ncase $1 in completion|__complete) exec real "$@";; esac\n${record}\n` });

  const [program, ...args] = start.split(" ");
  const env = { ...sandbox.env, PATH: `${bin}:${sandbox.env.PATH}`, TERM: "dumb" };
  const terminal = spawn(program, args, { cwd: sandbox.project, env, cols: 200 });
  const exited = new Promise((resolve) => terminal.onExit(resolve));
  onTestFinished(async () => {
    terminal.kill("SIGKILL");
    await exited;
  });
  const enter = async (keys, words) => {
    terminal.write(`${keys}\r`);
    await expect.poll(() => sandbox.read("typed").split("\n").at(-2)).toBe(`${words.join("|")}|`);
  };

  await enter(`${setUp}; ralph ready`, ["ready"]);
  await enter("ralph scaf\t", ["scaffold"]);
  await enter(
    "ralph run --agent claude:opus min\t--foc\tx --max-us\t",
    "run --agent claude:opus mine --focus x --max-usd".split(" "),
  );
  await enter("ralph report \t", ["report", id.slice(0, 8)]);
  await enter("ralph export --format=c\t", ["export", "--format=csv"]);
  await enter("ralph run --prompt tas\t", ["run", "--prompt", "task.md"]);
  await enter("ralph check od\t--foc\t", ["check", ODD_NAME, "--focus"]);
  expect(sandbox.exists("ran")).toBe(false);
});
