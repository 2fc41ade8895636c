const UNITS = ["B", "kB", "MB", "GB", "TB"];

export function bytes(count) {
  if (count < 0) {
    throw new RangeError("A size cannot be negative");
  }
  let size = count;
  let unit = 0;
  while (size >= 1000 && unit < UNITS.length - 1) {
    size /= 1000;
    unit++;
  }
  return `${Number(size.toFixed(1))} ${UNITS[unit]}`;
}
