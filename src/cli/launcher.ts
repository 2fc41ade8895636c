#!/usr/bin/env node
// Starts the bundled command from the bytecode that the build cached, which halves the time of a short run. Node 20
// has no compile cache of its own. Under another version of Node there is no cache, and the bundle is compiled as usual.
import { createRequire } from "node:module";

// Importing these would evaluate every lazy export that they have.
const require = createRequire(import.meta.url);
const { existsSync, readFileSync }: typeof import("node:fs") = require("node:fs");
const { Script }: typeof import("node:vm") = require("node:vm");

const filename = `${import.meta.dirname}/command.js`;
export const cacheFile = `${filename}.${process.version}-${process.platform}-${process.arch}.cache`;
export const script = new Script(readFileSync(filename, "latin1"), {
  filename,
  cachedData: existsSync(cacheFile) ? readFileSync(cacheFile) : undefined,
});

script.runInThisContext()(require, import.meta, (specifier: string) => import(specifier));
