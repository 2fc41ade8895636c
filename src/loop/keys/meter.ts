import type { Field } from "../field.js";
import type { MeterSettings, Rates } from "../loop.js";
import * as values from "../values.js";

const TOKEN_KINDS = ["input", "output", "cache_read", "cache_write"] as const;

export function readMeter(field: Field): MeterSettings {
  const keys = field.keys(["include", "exclude", "prices", "joules_per_token"]);
  const prices = keys.prices.entries("a map from model to rates, such as { my-model: { input: 3, output: 15 } }");
  return {
    include: keys.include.items().map((item) => item.read(values.glob)),
    exclude: keys.exclude.items().map((item) => item.read(values.glob)),
    prices: Object.fromEntries(prices.map((entry) => [entry.key.read(values.oneLine), readRates(entry)])),
    joulesPerToken: readJoules(keys.joules_per_token),
  };
}

/** Strict, because `budget.usd` rests on these rates. */
function readRates(field: Field): Rates {
  const keys = field.keys(TOKEN_KINDS, { strict: true });
  const input = keys.input.read(values.price);
  return {
    input,
    output: keys.output.read(values.price),
    cacheRead: keys.cache_read.readOr(values.price, input),
    cacheWrite: keys.cache_write.readOr(values.price, input),
  };
}

function readJoules(field: Field): MeterSettings["joulesPerToken"] {
  const { input, output, cache_read: cacheRead, cache_write: cacheWrite } = field.keys(TOKEN_KINDS);
  const given = Object.entries({ input, output, cacheRead, cacheWrite }).filter(([, factor]) => !factor.isAbsent);
  return Object.fromEntries(given.map(([kind, factor]) => [kind, factor.read(values.amount)]));
}
