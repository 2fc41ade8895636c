import { execSync } from "node:child_process";
import { rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { loopFile } from "../support/sandbox.js";
import { createProject } from "./project.js";

const STORIES = "- [ ] Write it\n";
const storyLoop = loopFile({ agent: "claude", iterations: 1, stories: "todo.md", verify: "./check.sh" });
const CHECK = "#!/bin/sh\ntouch checked\n";

test("a run works in the user's subfolder, is found from there, and prints a command that takes its work", async () => {
  const project = createProject({ files: { "app/keep": "" } });
  project.git("branch", "ralph");
  const cwd = project.path("app");
  const { code, stdout } = await project.start(["run", "../loop", "--worktree"], { cwd }).done;
  expect([code, project.exists("app/answer.txt")]).toEqual([0, false]);
  expect(JSON.parse((await project.start(["report", "--json"], { cwd }).done).stdout).worktree.origin).toBe(cwd);

  execSync(/To take it:\n(.*)/.exec(stdout)[1], { cwd: project.home, env: project.env });
  expect(project.read("app/answer.txt")).toBe("default\n");
});

test("the user's RALPH.md steers the run, and a resume that reloads it commits on the same branch", async () => {
  const frontmatter = { agent: "claude", iterations: 2, verify: "false" };
  const project = createProject({ work: 'echo "$prompt" | head -1 >> "$RALPH_DIR/seen"; hold', frontmatter });
  const running = project.start(["run", "loop", "--worktree"]);
  await project.held("default");
  project.write({ "loop/RALPH.md": loopFile({ ...frontmatter, iterations: 3 }, "Edited.") });
  project.release();
  await running.done;

  const { stdout } = await project.ralph("resume", "--reload");
  const [run] = await project.runs();
  expect(project.show(run, "loop/seen")).toBe("Do the work.\nEdited.\nEdited.\n");
  expect(stdout).toContain(run.worktree.takeCommand);
  expect((await project.ralph("report")).stdout).toContain(run.worktree.takeCommand);
  expect(project.exists("loop/seen")).toBe(false);
});

test("a session_end hook finds the results committed", async () => {
  const hooks = [{ event: "session_end", run: 'git show HEAD:answer.txt > "$HOME/seen"' }];
  const project = createProject({ frontmatter: { hooks } });
  await project.ralph("run", "loop", "--worktree");
  expect(project.read("../home/seen")).toBe("default\n");
});

test.for([
  ["in the repository", "loop", ""],
  ["whose stories git ignores", "loop", "todo.md"],
  ["that git ignores", "loop", "loop/"],
  ["at the top of the project, with ignored stories and script", ".", "todo.md\ncheck.sh"],
  ["outside the repository", "../home/loop", ""],
])("each run has its own stories and scripts of a loop %s", async ([, folder, ignored]) => {
  const project = createProject({
    work: 'echo "- [x] Write it" > "$RALPH_DIR/todo.md"',
    files: {
      ".gitignore": ignored,
      [`${folder}/RALPH.md`]: storyLoop,
      [`${folder}/todo.md`]: STORIES,
      [`${folder}/check.sh`]: CHECK,
    },
  });
  await project.ralph("run", folder, "--models", "a,b");
  expect((await project.runs()).map((run) => `${run.stopReason} in ${run.iterationCount}`)).toEqual([
    "done in 1",
    "done in 1",
  ]);
  expect([project.read(`${folder}/todo.md`), project.exists(`${folder}/checked`)]).toEqual([STORIES, false]);
});

test("stories behind a link are copied, and the user's file is left alone", async () => {
  const project = createProject({
    work: 'echo "- [x] Write it" > todo.md',
    frontmatter: { stories: "todo.md", verify: "true" },
    files: { "../home/todo.md": STORIES },
  });
  symlinkSync(project.path("../home/todo.md"), project.path("todo.md"));
  expect((await project.ralph("run", "loop", "--worktree")).code).toBe(0);
  expect(project.read("todo.md")).toBe(STORIES);
});

test.for([
  ["outside the repository", "../home/todo.md", "needs its own copy of ../home/todo.md"],
  ["in a linked folder", "linked/todo.md", "is reached through a link to a folder"],
])("stories %s, which runs would share, are refused", async ([, stories, message]) => {
  const project = createProject({ frontmatter: { stories }, files: { "../home/todo.md": STORIES } });
  symlinkSync(project.home, project.path("linked"));
  const { code, stderr } = await project.ralph("run", "loop", "--worktree");
  expect([code, stderr, project.traces()]).toEqual([2, expect.stringContaining(message), []]);
  expect(project.read("../home/todo.md")).toBe(STORIES);
});

test("a prompt that sends the agent to its own file is a copy, and the run says which file to edit", async () => {
  const loop = loopFile({ agent: "claude", iterations: 1 }, "{{ current_file }}");
  const project = createProject({ work: 'echo Noted. >> "$prompt"', files: { "loop/RALPH.md": loop } });
  const { stderr } = await project.ralph("run", "loop", "--worktree");
  const [run] = await project.runs();
  expect(stderr).toContain(`To steer it, edit ${run.worktree.path}/loop/RALPH.md`);
  expect([project.read("loop/RALPH.md"), project.show(run, "loop/RALPH.md")]).toEqual([loop, `${loop}Noted.\n`]);
});

test("results that cannot be committed are not reported as no change", async () => {
  const project = createProject({ work: "echo x > answer.txt; hold" });
  const running = project.start(["run", "loop", "--worktree"]);
  await project.held("default");
  const [{ worktree }] = await project.runs();
  rmSync(`${worktree.path}/.git`);
  project.release();
  const { stdout, stderr } = await running.done;
  expect(stderr).toContain(`The results could not be committed, and stay in ${worktree.path}`);
  expect(stdout).toContain(`The run has work in ${worktree.path} that is not committed`);
});
