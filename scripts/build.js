import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });

await build({
  entryPoints: {
    cli: "src/cli/main.ts",
    reaper: "src/process/reaper.ts",
  },
  outdir: "dist",
  bundle: true,
  // Each dynamic import becomes a chunk of its own, so a run loads only what it uses.
  splitting: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  // React's development build leaks. Setting the variable instead would pass it on to agents and gates.
  define: { "process.env.NODE_ENV": '"production"' },
  // Ink imports this optional package by name, and marking it external fails at start.
  alias: { "react-devtools-core": "./scripts/empty-module.js" },
  // Bundled CommonJS packages still call `require` for Node's own modules.
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
  logLevel: "warning",
});
chmodSync("dist/cli.js", 0o755);

// Every web page holds these two in full, so that a saved report needs nothing else.
await build({
  entryPoints: ["src/views/web/browser/page.ts", "src/views/web/browser/page.css"],
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "iife",
  target: "es2022",
  logLevel: "warning",
});

const { outputFiles } = await build({
  entryPoints: ["src/views/export/export-schema.ts"],
  bundle: true,
  format: "esm",
  write: false,
});
const { describeExport } = await import(
  `data:text/javascript;base64,${Buffer.from(outputFiles[0].text).toString("base64")}`
);
writeFileSync("dist/export.schema.json", `${JSON.stringify(describeExport(), null, 2)}\n`);
