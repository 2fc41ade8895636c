import type { Field } from "../field.js";
import type { ArgDeclaration } from "../loop.js";
import * as values from "../values.js";
import { readNamed } from "./named.js";

/** `args`: a list of names and declarations, or a map from name to default or declaration. */
export function readArgs(field: Field): ArgDeclaration[] {
  if (!field.isMap) return readNamed(field.items(), (item) => (item.isMap ? readDeclaration(item) : optional(item)));
  return readNamed(field.entries("args"), (entry) =>
    entry.isMap ? readDeclaration(entry, entry.key) : { ...optional(entry.key), default: readDefault(entry) },
  );
}

function optional(name: Field): ArgDeclaration {
  return { name: name.read(values.name), default: null, required: false, description: null };
}

function readDeclaration(field: Field, name?: Field): ArgDeclaration {
  const keys = field.keys(["name", "default", "required", "description"]);
  return {
    name: (name ?? keys.name).read(values.name),
    default: readDefault(keys.default),
    required: keys.required.readOr(values.flag, false),
    description: keys.description.isEmpty ? null : keys.description.read(values.anyText).trim(),
  };
}

function readDefault(field: Field): string | null {
  return field.isEmpty ? null : field.read(values.anyText);
}
