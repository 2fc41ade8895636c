export function slugify(title) {
  const plain = title.normalize("NFKD").replace(/\p{Mark}/gu, "");
  const words = plain.toLowerCase().match(/[a-z0-9]+/g);
  if (words === null) {
    return "untitled";
  }
  return words.join("-");
}
