// Runs every `*.bench.js` here, or those whose name holds one of the arguments: npm run bench -- memory
// A benchmark's default export takes { scale } and resolves to rows of { name, value, unit, atMost | atLeast }.
// BENCH_SCALE=10 multiplies the sizes; targets are set for scale 1 and are not judged at any other.
import { readdirSync } from "node:fs";

const scale = Number(process.env.BENCH_SCALE ?? 1);
const filters = process.argv.slice(2);
const files = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(".bench.js"))
  .filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)));

for (const file of files) {
  const { default: measure } = await import(`./${file}`);
  for (const row of await measure({ scale })) {
    console.log(`${row.name.padEnd(72)} ${`${round(row.value)} ${row.unit}`.padStart(16)}  ${judge(row)}`);
  }
}

function judge({ value, atMost, atLeast }) {
  if (scale !== 1 || (atMost === undefined && atLeast === undefined)) return "";
  const met = atMost === undefined ? value >= atLeast : value <= atMost;
  if (!met) process.exitCode = 1;
  return `${met ? "ok" : "MISSED"} (${atMost === undefined ? `at least ${atLeast}` : `at most ${atMost}`})`;
}

function round(value) {
  return Number(value.toFixed(Math.abs(value) < 100 ? 2 : 0));
}
