// Exits 0 when ralph's latest count of covered lines reaches the percentage that it is given.
import { readFileSync } from "node:fs";

const target = Number(process.argv[2]?.replace(/%$/, ""));
const latest = readFileSync(process.env.RALPH_JOURNAL, "utf8")
  .split("\n")
  .findLast((line) => line.includes('"eventType":"measurement"'));
const { loc, vloc } = latest === undefined ? {} : JSON.parse(latest).payload.codebase;

if (!(target > 1 && target <= 100)) {
  console.log("--target must be a percentage such as 80. Only the operator can mend that, so change nothing.");
  process.exitCode = 2;
} else {
  console.log(loc ? `The tests run ${vloc} of ${loc} lines. The target is ${target}%.` : "No source lines were found.");
  process.exitCode = loc > 0 && vloc * 100 >= target * loc ? 0 : 1;
}
