/** Lenient access to parsed JSON. A schema for each line would cost more time than parsing it does. */

export type Fields = Readonly<Record<string, unknown>>;

const NO_FIELDS: Fields = {};

/** The JSON object that the text holds, or null. */
export function parseFields(text: string): Fields | null {
  const trimmed = text.trim();
  if (!trimmed.startsWith("{") || !trimmed.endsWith("}")) return null;
  try {
    return JSON.parse(trimmed);
  } catch {
    return null;
  }
}

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : NO_FIELDS;
}

export function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fieldsOf) : [];
}

export function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function amountOf(value: unknown): number | null {
  return typeof value === "number" && value >= 0 && value <= Number.MAX_SAFE_INTEGER ? value : null;
}

export function countOf(value: unknown): number {
  return Math.round(amountOf(value) ?? 0);
}
