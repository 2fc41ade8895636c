export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const DURATION_FORMS = "seconds, or a duration such as 90s, 30m or 1h30m";

const UNITS: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };
const NUMBER = String.raw`(?:\d+(?:\.\d+)?|\.\d+)`;
const UNIT = "ms|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?";
const PART = new RegExp(String.raw`(${NUMBER})\s*(${UNIT})(?![a-z])\s*`, "g");

/** Milliseconds for a number of seconds or a text such as `1h30m`; null when it is neither. */
export function parseDuration(value: string | number): number | null {
  const text = String(value).trim().toLowerCase();
  if (new RegExp(`^${NUMBER}$`).test(text)) return Number(text) * SECOND;
  if (text === "" || text.replace(PART, "") !== "") return null;

  let total = 0;
  for (const [, amount, unit = ""] of text.matchAll(PART)) {
    total += Number(amount) * (UNITS[unit] ?? UNITS[unit.charAt(0)] ?? 0);
  }
  return total;
}

/** The two largest units of a duration, such as `1h 30m` or `4.2s`. */
export function formatDuration(milliseconds: number): string {
  if (milliseconds < 9950) return `${Number((Math.max(milliseconds, 0) / SECOND).toFixed(1))}s`;
  const rounded = Math.round(milliseconds / SECOND) * SECOND;
  if (rounded < MINUTE) return `${rounded / SECOND}s`;
  if (rounded < HOUR) return twoUnits(rounded, [MINUTE, "m"], [SECOND, "s"]);
  if (rounded < DAY) return twoUnits(rounded, [HOUR, "h"], [MINUTE, "m"]);
  return twoUnits(rounded, [DAY, "d"], [HOUR, "h"]);
}

type Unit = [size: number, symbol: string];

function twoUnits(milliseconds: number, [large, largeSymbol]: Unit, [small, smallSymbol]: Unit): string {
  const first = `${Math.floor(milliseconds / large)}${largeSymbol}`;
  const rest = Math.floor((milliseconds % large) / small);
  return rest === 0 ? first : `${first} ${rest}${smallSymbol}`;
}
