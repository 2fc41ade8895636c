import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import {
  captureStartingState,
  commitResults,
  createWorktree,
  hasChanges,
  hasUncommittedWork,
  removeWorktree,
  takeCommand,
} from "../../src/workspace/worktrees.js";
import { openWorkspace, readDisk } from "./open.js";

async function open(options = {}) {
  const workspace = await openWorkspace({ "app/a": "a\n", b: "b\n", ".gitignore": "*.env" }, options);
  const start = await captureStartingState(workspace.repository, { excluded: [workspace.path("logs")] });
  const create = (name) =>
    createWorktree(workspace.repository, start, { path: workspace.path(`../${name}`), branch: `ralph/${name}` });
  return { ...workspace, create, worktree: await create("one") };
}

test("worktrees start from the uncommitted work, in the same folder, and leave the checkout alone", async () => {
  const { worktree, create, git, sh, path } = await open({
    folder: "app",
    prepare: `echo staged > app/a; git add app; echo unstaged > app/a; rm b; mkdir logs; touch new my.env logs/1
      git init -q nested; cp .git/index ../index`,
  });
  sh("cmp .git/index ../index; echo later > new");
  const others = await Promise.all(["two", "three"].map(create));
  expect(worktree.project).toBe(path("../one/app"));
  for (const { path } of [worktree, ...others]) {
    expect(readDisk(path)).toEqual({ "app/a": "unstaged\n", new: "", ".gitignore": "*.env" });
  }
  expect(git("log", "--format=%s")).toBe("Start\n");
});

test("results are committed with no identity, hooks or signing", async () => {
  const { create, sh, env, git, write, exists } = await open();
  sh("rm ~/.gitconfig; git config commit.gpgSign true; git config gpg.program false");
  for (const hook of ["post-checkout", "pre-commit", "post-commit", "reference-transaction", "post-index-change"]) {
    write({ [`.git/hooks/${hook}`]: "#!/bin/sh\ntouch ~/ran; exit 1" });
  }
  const worktree = await create("two");
  const isChanged = () => hasChanges(worktree.origin, { base: worktree.start.commit, branch: worktree.branch }, env);
  await commitResults(worktree, "Nothing", env);
  expect(await isChanged()).toBe(false);
  sh("touch ../two/new");
  await commitResults(worktree, "Results", env);
  expect(await isChanged()).toBe(true);
  expect(git("log", "--format=%an: %s", "ralph/two")).toBe("ralph: Results\nTest: Start\n");
  expect(await hasUncommittedWork(worktree.path, env)).toBe(false);
  expect(exists("../home/ran")).toBe(false);
});

test.each([
  ["a clean checkout", {}],
  ["uncommitted work", { prepare: "echo mine >> app/a; echo mine > untracked" }],
  ["no commits", { git: false, prepare: "git init -q" }],
])("the command takes the work into %s", async (_, options) => {
  const { worktree, sh, env, disk } = await open(options);
  sh("cd ../one; echo 1 >> app/a; git commit -qam One; git checkout -q --detach; git rm -q b; git commit -qm Two");
  sh("printf '\\0' > ../one/binary");
  await commitResults(worktree, "Results", env);
  sh(`cd /; ${takeCommand(worktree)}`);
  expect(disk()).toEqual(readDisk(worktree.path));
});

test("a worktree is removed only when that loses nothing, and its branch stays", async () => {
  const { worktree, sh, env, git } = await open({ prepare: "git config status.showUntrackedFiles no" });
  sh("touch ../one/new ../one/my.env");
  await expect(removeWorktree(worktree.path, env)).rejects.toThrow("has uncommitted work");
  sh("cd ../one; git checkout -q --detach; git add new; git commit -qm Adrift");
  expect(await hasUncommittedWork(worktree.path, env)).toBe(true);
  await commitResults(worktree, "Results", env);
  await removeWorktree(worktree.path, env);
  expect(existsSync(worktree.path)).toBe(false);
  expect(git("worktree", "list")).not.toContain("ralph/one");
  expect(git("log", "-1", "--format=%s", "ralph/one")).toBe("Adrift\n");
});

test("a worktree that lost its .git is kept, and is not mistaken for the repository around it", async () => {
  const { create, sh, env, repository } = await open();
  const worktree = await create("project/inner");
  sh("rm inner/.git");
  await expect(commitResults(worktree, "Results", env)).rejects.toThrow("not a git repository");
  expect(await hasUncommittedWork(worktree.path, env)).toBe(true);
  expect(await repository.branch()).toBe("main");
});
