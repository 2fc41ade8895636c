// The tests of open stories are meant to fail, so this gate runs only those of the stories that claim to be finished.
import { readFileSync } from "node:fs";

const { userStories } = JSON.parse(readFileSync(new URL("prd.json", import.meta.url), "utf8"));
for (const { id, passes } of userStories) {
  if (passes) await import(`../test/${id}.test.mjs`);
}
