import type { ModelPrice } from "@pydantic/genai-prices";
import type { Rates } from "../loop/loop.js";
import type { TokenCounts } from "../meter/payloads.js";
import { TOKEN_KINDS } from "../meter/spend.js";

type Table = typeof import("@pydantic/genai-prices");

/** What tokens cost: by the loop's own prices, else by a table that is large and so loaded only when asked for. */
export class PriceList {
  readonly #own: Map<string, Rates>;
  readonly #lookedUp = new Map<string, ModelPrice | null>();
  #table: Table | null = null;

  /** @param agentName where the model is not known, a price may stand under this name */
  constructor(
    ownPrices: Record<string, Rates>,
    private readonly agentName = "",
  ) {
    this.#own = new Map(Object.entries(ownPrices));
  }

  needsTable(model: string | null): boolean {
    return this.#table === null && model !== null && this.#ownRates(model) === undefined;
  }

  async loadTable(): Promise<void> {
    this.#table ??= await import("@pydantic/genai-prices");
  }

  /** @param requestSize the input of each request that the tokens came from, which sets the price tier */
  costOf(model: string | null, tokens: TokenCounts, requestSize: number): number | null {
    return (
      this.ownCostOf(model, tokens) ?? (model === null ? null : costAt(this.#tableRates(model, requestSize), tokens))
    );
  }

  ownCostOf(model: string | null, tokens: TokenCounts): number | null {
    return costAt(this.#ownRates(model ?? this.agentName) ?? null, tokens);
  }

  #ownRates(model: string): Rates | undefined {
    const bare = withoutProvider(model);
    return this.#own.get(model) ?? [...this.#own].find(([name]) => withoutProvider(name) === bare)?.[1];
  }

  #tableRates(model: string, requestSize: number): Rates | null {
    if (this.#table === null) return null;
    if (!this.#lookedUp.has(model)) this.#lookedUp.set(model, lookUp(this.#table, model));
    const price = this.#lookedUp.get(model);
    const input = rateAt(price?.input_mtok, requestSize);
    const output = rateAt(price?.output_mtok, requestSize);
    if (input === null || output === null) return null;

    const cacheRead = rateAt(price?.cache_read_mtok, requestSize) ?? input;
    return { input, output, cacheRead, cacheWrite: rateAt(price?.cache_write_mtok, requestSize) ?? input };
  }
}

function costAt(rates: Rates | null, tokens: TokenCounts): number | null {
  return rates && TOKEN_KINDS.reduce((sum, kind) => sum + tokens[kind] * rates[kind], 0) / 1e6;
}

function lookUp({ calcPrice }: Table, model: string): ModelPrice | null {
  const [, providerId, name = model] = /^([^/]+)\/(.+)$/.exec(model) ?? [];
  const atProvider = providerId === undefined ? null : calcPrice({}, name, { providerId });
  return (atProvider ?? calcPrice({}, withoutProvider(model)))?.model_price ?? null;
}

function rateAt(price: ModelPrice[string], requestSize: number): number | null {
  if (typeof price !== "object") return price ?? null;
  return price.tiers.findLast(({ start }) => requestSize > start)?.price ?? price.base;
}

function withoutProvider(model: string): string {
  return model.slice(model.lastIndexOf("/") + 1);
}
