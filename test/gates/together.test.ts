import { createServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "../support/sandbox.js";
import { createScriptedLoop } from "../support/scripted-loop.js";
import { lines } from "./support.js";

const PRICES = [
  "export function net(price) {",
  "  return price;",
  "}",
  "export function gross(price) {",
  "  const tax = price / 5;",
  "  return price + tax;",
  "}",
];
const DISCOUNTS = [
  "export function half(price) {",
  "  return price / 2;",
  "}",
  "export function free() {",
  "  return 0;",
  "}",
  "",
  "/** @type {number} */",
  'export const limit = "none";',
];
const app = (imports, answer) =>
  lines(
    'import { createServer } from "node:http";',
    'import { gross, net } from "./lib/prices.js";',
    ...imports,
    `createServer((_, response) => response.end(String(${answer}))).listen(Number(process.argv[2]), "127.0.0.1");`,
  );

test("tsc, c8 and a served app judge a project in a subfolder, line by line", async () => {
  const port = await findFreePort();
  const gates = {
    G1: { run: "tsc -p .", threshold: 0.5, scope: "gained" },
    G2: {
      run: "c8 --reporter=lcovonly node test/all.js",
      report: "coverage/lcov.info",
      threshold: 0.9,
      scope: "gained",
    },
    G3: { serve: `node app.js ${port}`, url: `http://127.0.0.1:${port}` },
  };
  const compilerOptions = { allowJs: true, checkJs: true, noEmit: true, strict: false, types: [], lib: ["es5"] };
  const loop = createScriptedLoop({
    git: true,
    env: { PATH: `${join(packageRoot, "node_modules/.bin")}:${process.env.PATH}` },
    settings: { gates },
    files: {
      ".gitignore": "coverage\n",
      "elsewhere.js": "uncounted();\n",
      "shop/package.json": '{ "type": "module" }',
      "shop/tsconfig.json": JSON.stringify({ compilerOptions, include: ["lib"] }),
      "shop/lib/prices.js": lines(...PRICES),
      "shop/app.js": app([], "net(1)"),
      "shop/test/all.js": 'import { net } from "../lib/prices.js"; net(1);',
    },
    turns: [
      {
        tokens: 700,
        write: {
          "lib/discounts.js": lines(...DISCOUNTS),
          "app.js": app(['import { half } from "./lib/discounts.js";'], "half(gross(net(1)))"),
          "test/all.js": lines(
            'import { free, half } from "../lib/discounts.js";',
            'import { gross, net } from "../lib/prices.js";',
            "free(half(gross(net(1))));",
          ),
        },
      },
    ],
  });
  const inShop = (...args) => loop.start(args, { cwd: loop.path("shop") }).done;
  await inShop("run", "../loop", "-n", "1");
  const report = JSON.parse((await inShop("report", "--json")).stdout);

  // app.js has 4 lines, 2 of them written. No test loads it, so G2 fails them all.
  // discounts.js has 7, all written. G1 fails `limit`, and G3 the body and the end of `free`, whose first line ran.
  // prices.js has 7, all verified. The last 3 of `gross` failed G2 at the baseline, so they are gained.
  expect(loop.events("measurement").at(-1).payload).toMatchObject({ written: 9, newlyVerified: 3, removed: 1 });
  expect(report.codebase).toMatchObject({ loc: 18, vloc: 11 });
  expect(report.gained).toMatchObject({ loc: 12, vloc: 7, ralph: 100 });
  expect(report.gained.poeLoc).toBeCloseTo(1 - (11 / 12) * (10 / 12) * (10 / 12));
  const results = loop.events("gate_result").map(({ payload }) => [payload.name, payload.cause, payload.lines.passed]);
  expect(results.slice(-3)).toEqual([
    ["G1", null, 11],
    ["G2", "10 of 12 gained lines pass (83.3%), and the threshold is 90%", 10],
    ["G3", null, 16],
  ]);
});

async function findFreePort() {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}
