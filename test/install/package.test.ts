import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { createSandbox, packageRoot } from "../support/sandbox.js";

const TIMEOUT_MS = 600_000;

// npm keeps the user's own settings, for its registry and cache, but not those of the `npm run` that started the tests.
const OWN_RUN = /^npm_(?!config_(?:registry|cache|userconfig|.*proxy))/;
const npmEnvironment = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OWN_RUN.test(name)));
const npm = (cwd, ...args) => execa("npm", args, { cwd, env: npmEnvironment, extendEnv: false });

/** The project as a clone would have it, were the present work committed. Packing builds, so it must not happen here. */
async function copyCheckout(sandbox) {
  const { stdout } = await execa("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: packageRoot,
  });
  const files = stdout.split("\0").filter((file) => file !== "" && existsSync(join(packageRoot, file)));
  for (const file of files) cpSync(join(packageRoot, file), sandbox.path(file));
  sandbox.git("init", "--quiet");
  sandbox.commit();
}

const WAYS_TO_PACK = {
  "in a fresh clone": (source, into) => npm(source, "pack", "--pack-destination", into),
  "from a git URL": (source, into) => npm(into, "pack", `git+file://${source}`),
};

test.for(Object.entries(WAYS_TO_PACK))(
  "a tarball packed %s installs and works",
  { timeout: TIMEOUT_MS },
  async ([, pack]) => {
    const source = createSandbox();
    await copyCheckout(source);
    const user = createSandbox({
      files: { "package.json": '{ "type": "module" }', ".gitignore": "node_modules", "plan.md": "Work." },
      git: true,
    });
    const [packed, prefix] = [join(user.root, "packed"), join(user.root, "prefix")];
    mkdirSync(packed);
    await pack(source.project, packed);
    const tarball = join(packed, readdirSync(packed)[0]);
    const options = { cwd: user.project, env: { ...user.env, TMPDIR: user.root }, extendEnv: false };

    await npm(user.root, "install", "--global", "--prefix", prefix, "--no-audit", tarball);
    const ralph = async (...args) => (await execa(join(prefix, "bin/ralph"), args, options)).stdout;
    await ralph("demo");
    expect(JSON.parse(await ralph("runs", "--all", "--json"))).toMatchObject([{ loop: "demo", stopReason: "done" }]);
    await ralph("scaffold", "my-loop");
    await ralph("run", "my-loop", "-n", "1", "--agent", "tee prompt.txt");
    expect(user.read("prompt.txt")).toContain("This is iteration 1");
    expect(await ralph("check", "calibrate")).toContain("calibrate is valid");
    expect(await ralph("completion", "zsh")).toContain("#compdef ralph");

    await npm(user.project, "install", "--no-audit", tarball);
    cpSync(join(import.meta.dirname, "consumer.ts"), user.path("consumer.ts"));
    const strictly = ["--strict", "--skipLibCheck", "false", "--module", "nodenext", "--target", "es2022"];
    await execa(join(packageRoot, "node_modules/.bin/tsc"), [...strictly, "--outDir", "dist", "consumer.ts"], options);
    expect((await execa(process.execPath, ["dist/consumer.js"], options)).stdout).toBe("max_iterations 1 failed");

    const notices = readFileSync(user.path("node_modules/ralph-runtime/dist/THIRD-PARTY-NOTICES.txt"), "utf8");
    for (const name of ["ink", "chart.js", "@pydantic/genai-prices"]) expect(notices).toContain(`\n${name} `);
  },
);
