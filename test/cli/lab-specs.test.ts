import { readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { createSandbox } from "../support/sandbox.js";

/** The agent adds a line to its copy. The gate passes once there are three lines. */
function createLab({ agent = "", gate = 'test "$(wc -l < "$1")" -ge 3', keys = {}, call = {}, git = false } = {}) {
  const sandbox = createSandbox({
    git,
    files: {
      "notes.md": "start\n",
      "goals/agent.sh": `#!/bin/sh\ncat > "prompt-$RALPH_ITERATION"\necho more >> current.md\n${agent}\n`,
      "goals/gate.sh": `#!/bin/sh\n${gate}\n`,
      "goals/goal.yaml": JSON.stringify({
        name: "tidy",
        description: "Tidy the notes",
        input_document: "../notes.md",
        agent: { cmd: "./agent.sh", ...call },
        prompt: "Edit $CURRENT, try $ITER of $MAX_ITER. {{ ralph.name }}\n$PREV_GATE_OUTPUT",
        gate: { script: "gate.sh", env: { MODE: "a $b" } },
        ...keys,
      }),
    },
  });
  return {
    ...sandbox,
    run: (...flags) => sandbox.ralph("run", "goals/goal.yaml", "--workspace-root", "space", ...flags),
    log: () => sandbox.read("goals/logs/ralph-runs.jsonl").trim().split("\n").map(JSON.parse),
  };
}

test("a spec's agent works on a copy, and its gate runs after it in the caller's directory", async () => {
  const gate = 'echo "$PWD|$1|$BASE|$MODE" >> calls; echo "é🙂 $(wc -l < "$1")"; test "$(wc -l < "$1")" -ge 3';
  const lab = createLab({ gate, git: true });
  const { code, stdout, stderr } = await lab.ralph("run", "goals/goal.yaml");
  const { resultFile, stopReason, loop, lines } = await lab.json("report");
  const space = dirname(resultFile);

  expect({ code, stderr, stopReason, loop, lines }).toEqual({
    code: 0,
    stderr: "",
    stopReason: "done",
    loop: "tidy",
    lines: null,
  });
  expect(stdout).toMatch(new RegExp(`Result +${resultFile}\n`));
  expect(readFileSync(resultFile, "utf8")).toBe("start\nmore\nmore\n");
  expect(lab.read("notes.md")).toBe("start\n");
  expect(lab.read("calls")).toBe(`${lab.project}|${space}/current.md|${space}/BASE.md|a $b\n`.repeat(2));

  const [first, second] = [1, 2].map((number) => readFileSync(`${space}/prompt-${number}`, "utf8"));
  expect(first).toBe(`Edit ${resultFile}, try 1 of 5. {{ ralph.name }}\n(The gate has not run yet.)`);
  expect(second).toMatch(/try 2 of 5.*exit 1.*é🙂 2/s);
  expect(lab.log()).toMatchObject([
    {
      timestamp: expect.stringMatching(/\.\d{3}\+00:00$/),
      spec_name: "tidy",
      iteration: 0,
      agent: { cmd: [lab.path("goals/agent.sh")], exit_code: 0, timed_out: false, stdout_size: 0 },
      gate: { exit_code: 1, passed: false, stdout_size: 5, stdout_head: "é🙂 2\n" },
      prompt_size: first.length,
      feedback_used_size: 0,
      current_unchanged: false,
    },
    { iteration: 1, gate: { exit_code: 0, passed: true }, overall_gate_passed: true, base_tampered: false },
  ]);
});

test("the agent's exit code neither ends a spec's run nor slows it", async () => {
  const lab = createLab({ agent: "exit 3", gate: 'test "$RALPH_ITERATION" = 7', keys: { max_iterations: 7 } });
  expect((await lab.run()).code).toBe(0);
  expect(lab.log().map(({ agent }) => agent.exit_code)).toEqual(Array(7).fill(3));
  expect((await lab.json("report")).waitedMs).toBe(0);
});

test("a workspace root that cannot be a folder is refused before a run is on record", async () => {
  const lab = createLab();
  const { code, stderr } = await lab.ralph("run", "goals/goal.yaml", "--workspace-root", "notes.md/space");
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining("give --workspace-root another") });
  expect(lab.exists("../state/runs")).toBe(false);
});

test("arguments stay text, with the model and then the prompt after them", async () => {
  const args = ["$ITER/$MAX_ITER", "$BASE", "; touch $(pwd)/x {{ args.a }}", ""];
  const call = { args, stdin_prompt: false, model: "small", env: { MINE: "it's" } };
  const lab = createLab({ agent: `printf '[%s]' "$MINE" "$@" > words`, call, keys: { prompt: "Do `it`." }, gate: "" });
  expect((await lab.run("--model", "large", "-n", "4")).code).toBe(0);
  expect(lab.read("space/words")).toBe(
    `[it's][1/4][${lab.path("space/BASE.md")}][${args[2]}][][--model][large][Do \`it\`.]`,
  );
  expect(lab.read("space/prompt-1")).toBe("");
});

test("an agent can read its prompt from /dev/stdin", async () => {
  const lab = createLab({
    agent: 'cat "$1" > message',
    call: { args: ["/dev/stdin"] },
    keys: { prompt: "Hi" },
    gate: "",
  });
  await lab.run();
  expect(lab.read("space/message")).toBe("Hi");
});

test.each(["chmod u+w BASE.md; echo cheat > BASE.md", "ln -sf current.md BASE.md", "rm -f BASE.md"])(
  "after `%s` the baseline is restored, and the iteration fails though its gate passes",
  async (tamper) => {
    const agent = `if [ "$RALPH_ITERATION" = 1 ]; then ${tamper}; fi`;
    const lab = createLab({ agent, gate: 'cat "$BASE" >> bases' });
    expect((await lab.run()).code).toBe(0);
    expect(lab.read("bases")).toBe("start\nstart\n");
    expect(lab.read("space/prompt-2")).toContain("BASE.md was changed, and has been restored");
    expect((await lab.json("report")).iterations.map(({ outcome }) => outcome)).toEqual(["failed", "succeeded"]);
    expect(lab.log()[0]).toMatchObject({ gate: { passed: true }, overall_gate_passed: false, base_tampered: true });
  },
);

test("an agent and a gate that outlast their timeouts are ended, and logged as exit -1", async () => {
  const keys = { agent_timeout_sec: 0.2, max_iterations: 1, gate: { script: "gate.sh", timeout_sec: 0.2 } };
  const lab = createLab({ agent: "exec sleep 600", gate: "exec sleep 600", keys });
  expect((await lab.run()).code).toBe(1);
  const timedOut = { exit_code: -1, timed_out: true };
  expect(lab.log()).toMatchObject([{ agent: timedOut, gate: timedOut }]);
});

test("the overall timeout ends the run", async () => {
  const lab = createLab({ agent: "exec sleep 600", keys: { overall_timeout_sec: 0.5 } });
  expect((await lab.run()).code).toBe(1);
  expect((await lab.json("report")).stopReason).toBe("budget");
});

test("a resume goes on in the same workspace and log, and a new run there keeps the old result", async () => {
  const lab = createLab();
  expect((await lab.run("-n", "1")).code).toBe(1);
  expect((await lab.ralph("resume", "-n", "2")).code).toBe(0);
  expect(lab.log().map(({ iteration }) => iteration)).toEqual([0, 1]);
  await lab.run("-n", "1");
  expect([lab.read("space/current.1.md"), lab.read("space/current.md")]).toEqual([
    "start\nmore\nmore\n",
    "start\nmore\n",
  ]);
});

test.each([false, true])("--models gives each model a workspace of its own (git: %s)", async (git) => {
  const lab = createLab({ agent: 'echo "$2" >> current.md', git });
  const { code, stdout } = await lab.run("--models", "a/b:c,d", "--parallel", "2");
  expect(code).toBe(0);
  expect(lab.read("space/00-a_b_c/current.md")).toBe("start\nmore\na/b:c\n");
  expect(lab.read("space/01-d/current.md")).toBe("start\nmore\nd\n");
  expect(stdout).toContain(`d left its work in ${lab.path("space/01-d/current.md")}`);
  expect(
    lab
      .log()
      .map(({ model }) => model)
      .sort(),
  ).toEqual(["a/b:c", "d"]);
  expect(await lab.json("runs")).toHaveLength(2);
});

test("check creates nothing and runs nothing", async () => {
  const lab = createLab({ gate: "touch ran" });
  const listing = () => readdirSync(lab.root, { recursive: true });
  const before = listing();
  const { code, stdout, stderr } = await lab.ralph("check", "goals/goal.yaml");
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toContain(`${lab.path("goals/gate.sh")} WORKSPACE/current.md`);
  expect((await lab.ralph("check", "goals/goal.yaml", "--rehearse", "--workspace-root", "space")).code).toBe(0);
  expect(listing()).toEqual(before);
});

test.each([
  [{ input_document: "gone.md" }, /input_document: .*gone\.md does not exist/],
  [{ baseline_document: "." }, /baseline_document: .*goals is not a file/],
  [{ gate: { script: "../notes.md" } }, /gate\.script: .*notes\.md" is not executable/],
  [{ post_evaluation: { cmd: "judge" } }, /no model judges/],
])("a spec with %j is refused by check and by run", async (keys, message) => {
  const lab = createLab({ keys });
  const refusal = { code: 2, stderr: expect.stringMatching(message) };
  expect(await Promise.all([lab.run(), lab.ralph("check", "goals/goal.yaml")])).toMatchObject([refusal, refusal]);
  expect(lab.exists("space")).toBe(false);
});
