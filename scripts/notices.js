import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The licence of every package of which these esbuild results hold any code. */
export function composeNotices(results) {
  const directories = results
    .flatMap(({ metafile }) => Object.values(metafile.outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([path]) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const notices = new Set([...new Set(directories)].map(noticeOf).sort());
  return ["The files in this folder include code from the packages below.\n", ...notices].join(`\n${"-".repeat(80)}\n`);
}

function noticeOf(directory) {
  const read = (file) => readFileSync(join(directory, file), "utf8");
  const { name, version, license, author, homepage, repository } = JSON.parse(read("package.json"));
  const texts = readdirSync(directory)
    .filter((file) => /^(?:licen[cs]e|copying|notice)/i.test(file))
    .map((file) => read(file).trim());
  if (texts.length === 0 && !license) throw new Error(`${name} is bundled, but states no licence.`);
  const origin = [author?.name ?? author, homepage ?? repository?.url ?? repository].filter(Boolean).join(", ");
  const text = texts.join("\n\n") || `The package holds no licence file. It is from ${origin}.`;
  return `${name} ${version}${license ? ` (${license})` : ""}\n\n${text}\n`;
}
