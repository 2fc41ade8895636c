const SUFFIXES = { 1: "st", 2: "nd", 3: "rd" };

export function ordinal(number) {
  if (!Number.isInteger(number)) {
    throw new TypeError(`${number} is not a whole number`);
  }
  const lastTwo = Math.abs(number) % 100;
  if (lastTwo >= 11 && lastTwo <= 13) {
    return `${number}th`;
  }
  return `${number}${SUFFIXES[lastTwo % 10] ?? "th"}`;
}
