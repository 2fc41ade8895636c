import { messageOf, UserError } from "../../text/user-error.js";
import { type Environment, type Git, projectGit } from "../../workspace/git.js";
import { PROTOCOLS, type Source, withoutCredentials } from "./source.js";

export interface Entry {
  path: string;
  kind: "file" | "executable" | "symlink" | "submodule";
  object: string;
  bytes: number;
}

export interface Download {
  commit: string;
  entries: Entry[];
  /** The contents of each, in order, exactly as they were committed. */
  read(entries: readonly Entry[]): Promise<Buffer[]>;
}

const KINDS: Record<string, Entry["kind"]> = { 100755: "executable", 120000: "symlink", 160000: "submodule" };

/** Fetches a commit into a bare repository. With no checkout, no hook, filter or submodule has a chance to run. */
export async function download(source: Source, directory: string, environment: Environment): Promise<Download> {
  const git = projectGit(directory, environment).withVariables({
    GIT_DIR: directory,
    GIT_ALLOW_PROTOCOL: PROTOCOLS.join(":"),
    GIT_ASKPASS: environment.GIT_ASKPASS,
  });
  await git.text(["init", "--quiet", "--bare", "--template="]);
  const commit = await fetchCommit(git, source).catch((error) => {
    throw explainFailure(source, messageOf(error).replace(`git fetch failed in ${directory}: `, ""));
  });

  const listing = await git.text(["ls-tree", "-r", "-l", "-z", commit]);
  const entries = [...listing.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g)].map(
    ([, mode = "", object = "", size, path = ""]): Entry => {
      return { path, kind: KINDS[mode] ?? "file", object, bytes: Number(size) || 0 };
    },
  );
  return { commit, entries, read: (wanted) => readObjects(git, wanted) };
}

async function fetchCommit(git: Git, { url, ref }: Source): Promise<string> {
  const fetch = (flags: string[], ...refs: string[]) =>
    git.text(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", ...flags, "--", url, ...refs]);
  let name = "FETCH_HEAD";
  try {
    await fetch(["--depth=1"], ref ?? "HEAD");
  } catch (error) {
    if (ref === null || !/^[\da-f]{4,64}$/i.test(ref)) throw error;
    // A shortened commit id cannot be asked for, and some servers refuse a full one too.
    await fetch([], "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*");
    name = ref;
  }
  const commit = await git.ask(["rev-parse", "--verify", `${name}^{commit}`]);
  if (commit === null) throw new Error(`couldn't find remote ref ${ref}`);
  return commit;
}

function explainFailure({ shownUrl, ref }: Source, cause: string): UserError {
  if (/couldn't find remote ref/i.test(cause)) {
    const lack = ref === null ? "default branch. Name a branch" : `branch, tag or commit "${ref}". Name another`;
    return new UserError(`${shownUrl} has no ${lack} after a #.`);
  }
  const reason = withoutCredentials(cause.split("\n")[0] ?? "").replace(/^fatal: |\.?\s*$/g, "");
  return new UserError(`${shownUrl} could not be fetched: ${reason}. Check that \`git clone\` can read it unasked.`);
}

async function readObjects(git: Git, entries: readonly Entry[]): Promise<Buffer[]> {
  const output = await git.bytes(["cat-file", "--batch"], entries.map(({ object }) => `${object}\n`).join(""));
  let end = -1;
  return entries.map(({ bytes }) => {
    const start = output.indexOf("\n", end + 1) + 1;
    end = start + bytes;
    return output.subarray(start, end);
  });
}
