import { expect, test } from "vitest";
import { createSandbox } from "../support/sandbox.js";
import { startInTerminal } from "../support/terminal.js";

const plan = (state, iteration, more = "agent: ./agent") =>
  `---\n# Mine.\n${more}\nstatus:\n  state: ${state}\n  iteration: ${iteration}\n---\n<!-- note -->Step {{ current_iteration }} of {{max_iterations}}, {{ other }}.\n`;

function withPrograms(files, options = {}) {
  const sandbox = createSandbox({ files, ...options });
  sandbox.env.PATH = `${sandbox.path("bin")}:${sandbox.env.PATH}`;
  return sandbox;
}

test("a plan runs three times and shows its progress, which is neither an edit nor the agent's work", async () => {
  const agent = "#!/bin/sh\n{ cat; echo; grep -A2 ^status plan.md | xargs; } >> ../seen\n";
  const sandbox = createSandbox({ files: { "plan.md": plan("failed", 9), agent }, git: true });
  const { code, stdout, stderr } = await sandbox.ralph("run", "plan.md", "--json");

  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(sandbox.read("../seen")).toBe(
    [1, 2, 3]
      .map((k) => `<!-- note -->Step ${k} of 3, {{ other }}.\nstatus: state: in_progress iteration: ${k - 1}\n`)
      .join(""),
  );
  expect(sandbox.read("plan.md")).toBe(plan("completed", 3));
  const events = stdout.trim().split("\n").map(JSON.parse);
  const payloads = (type) => events.filter(({ eventType }) => eventType === type).map(({ payload }) => payload);
  expect(payloads("loop_edited")).toEqual([]);
  expect(payloads("revision_start")).toHaveLength(1);
  expect(payloads("work_recorded").map(({ filesChanged }) => filesChanged)).toEqual([0, 0, 0]);
});

test("a failure ends a plan's run, the agent's edits stay, and a resume goes on with the status", async () => {
  const agent = '#!/bin/sh\necho "Did $RALPH_ITERATION." >> plan.md\ntest "$RALPH_ITERATION" != 2\n';
  const sandbox = createSandbox({ files: { "plan.md": plan("open", 0), agent } });
  expect((await sandbox.ralph("run", "plan.md")).code).toBe(1);
  expect(sandbox.read("plan.md")).toBe(`${plan("failed", 2)}Did 1.\nDid 2.\n`);
  expect((await sandbox.ralph("resume")).code).toBe(0);
  expect(sandbox.read("plan.md")).toBe(`${plan("completed", 3)}Did 1.\nDid 2.\nDid 3.\n`);
});

test("a plan that is stopped is open again, with the iterations that were finished", async () => {
  const agent = '#!/bin/sh\ntest "$RALPH_ITERATION" = 1 && exit\ntouch waiting\nexec sleep 600\n';
  const sandbox = createSandbox({ files: { "plan.md": plan("open", 0), agent } });
  const running = sandbox.start(["run", "plan.md"]);
  await expect.poll(() => sandbox.exists("waiting")).toBe(true);
  running.child.kill("SIGTERM");
  await running.done;
  expect(sandbox.read("plan.md")).toBe(plan("open", 1));
});

test("a check, a rehearsal and a worktree run leave the status alone", async () => {
  const sandbox = createSandbox({ files: { "plan.md": plan("open", 0, "agent: cat -u") }, git: true });
  expect((await sandbox.ralph("check", "plan.md", "--rehearse")).code).toBe(0);
  expect((await sandbox.ralph("run", "plan.md", "--worktree", "-n", "1")).code).toBe(0);
  expect(sandbox.git("status", "--porcelain")).toBe("");
});

test("a plan that is broken mid-run is not written to, with one warning", async () => {
  const agent = "#!/bin/sh\nprintf -- '---\\nstatus: [\\n---\\n' > plan.md\n";
  const sandbox = createSandbox({ files: { "plan.md": plan("open", 0), agent } });
  const { code, stdout, stderr } = await sandbox.ralph("run", "plan.md");
  expect(code).toBe(0);
  expect((stdout + stderr).match(/The status could not be written to plan\.md: invalid YAML/g)).toHaveLength(1);
  expect(sandbox.read("plan.md")).toBe("---\nstatus: [\n---\n");
});

test("a plan's agents take turns, and one that names none gets RALPH_AGENT or else Claude Code", async () => {
  const sandbox = withPrograms({
    "bin/kimi": '#!/bin/sh\necho "kimi $1 $2" >> seen\n',
    "bin/mine": "#!/bin/sh\necho mine >> seen\n",
    "turns.md": "---\nagent: ['Kimi-CLI: k2', mine]\n---\nWork.",
    "bare.md": "Work.",
  });
  await sandbox.ralph("run", "turns.md", "--no-archive");
  await sandbox.start(["run", "bare.md", "--iterations", "1"], { env: { RALPH_AGENT: "mine" } }).done;
  expect(sandbox.read("seen")).toBe("kimi --model k2\nmine\nkimi --model k2\nmine\n");
  expect(sandbox.read("bare.md")).toBe("Work.");
  expect((await sandbox.json("check", "bare.md")).commandLines[0].line).toMatch(/^claude -p /);
});

test.each(["goose", "clade:opus"])("the agent %s, which has no preset, is refused with those that do", async (name) => {
  const sandbox = withPrograms({ "bin/goose": "#!/bin/sh\n", "plan.md": plan("open", 0, `agent: ${name}`) });
  const { code, stderr } = await sandbox.ralph("run", "plan.md");
  expect(code).toBe(2);
  expect(stderr).toContain(`plan.md:3: ralph has no preset for the agent "${name.split(":")[0]}". Use one of claude,`);
  expect(sandbox.read("plan.md")).toContain("state: open");
});

test("ralph.tui turns the dashboard off for a plan", async () => {
  const files = { "plan.md": plan("open", 0, "agent: cat -u"), ".poe-code/config.json": '{"ralph":{"tui":false}}' };
  const sandbox = createSandbox({ files });
  const opensDashboard = async (env) => {
    const terminal = startInTerminal(sandbox, ["run", "plan.md", "-n", "1"], { env });
    await expect.poll(() => terminal.written).toMatch(/\[\?1049h|The full report/);
    return terminal.written.includes("[?1049h");
  };
  expect(await opensDashboard({})).toBe(false);
  expect(await opensDashboard({ POE_RALPH_TUI: "true" })).toBe(true);
});

test("a RALPH.md under another name runs as it is", async () => {
  const task = "---\nagent: tee prompt\ncommands: [{ name: hi, run: echo hello }]\n---\n<!-- x -->{{ commands.hi }}";
  const sandbox = createSandbox({ files: { "task.md": task } });
  expect(await sandbox.ralph("run", "task.md", "-n", "1")).toMatchObject({ code: 0, stderr: "" });
  expect(sandbox.read("prompt")).toBe("hello\n");
});

test("a document's own list of tags does not keep it from being a plan", async () => {
  const sandbox = createSandbox({ files: { "plan.md": "---\nagent: cat\ntags: [cache, later]\n---\nWork." } });
  expect(await sandbox.ralph("check", "plan.md")).toMatchObject({ code: 0, stderr: "" });
});
