import type { Field } from "../field.js";

/** Reads each field, and refuses a name that comes twice. */
export function readNamed<Item extends { name: string }>(fields: Field[], read: (field: Field) => Item): Item[] {
  const seen = new Map<string, Field>();
  return fields.map((field) => {
    const item = read(field);
    if (seen.has(item.name)) field.fail(`duplicate name "${item.name}". Rename or remove one of the two.`);
    seen.set(item.name, field);
    return item;
  });
}
