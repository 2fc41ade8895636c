import { expect, test } from "vitest";
import { parseResetTime } from "../../src/agents/reset-time.js";

const NOW = new Date("2026-12-25T08:42:30Z");

test.each([
  ["Claude AI usage limit reached|1798198944", "2026-12-25T11:42:24Z"],
  ["You've hit your 5-hour limit · resets 11:42am (UTC)", "2026-12-25T11:42Z"],
  ["resets 8:42am (UTC)", "2026-12-25T08:42Z"],
  ["resets 2am (Europe/Berlin)", "2026-12-26T01:00Z"],
  ["resets 12:50am (America/Los_Angeles)", "2026-12-25T08:50Z"],
  ["resets 12pm (Asia/Kolkata)", "2026-12-26T06:30Z"],
  ["resets Dec 28, 11:50am (UTC)", "2026-12-28T11:50Z"],
  ["resets Jan 2 (UTC)", "2027-01-02T00:00Z"],
  ["resets Apr 23 at 4pm (Europe/Berlin)", "2027-04-23T14:00Z"],
  ["or try again in 2 days 17 hours 14 minutes.", "2026-12-28T01:56:30Z"],
  ["Your quota will reset after 1h2m3s.", "2026-12-25T09:44:33Z"],
])("%s", (message, moment) => {
  expect(parseResetTime(message, NOW)).toEqual(new Date(moment));
});

test("a time with no zone is by the local clock", () => {
  const now = new Date(2026, 11, 25, 23, 0);
  expect(parseResetTime("try again at 11:42 AM.", now)).toEqual(new Date(2026, 11, 26, 11, 42));
  expect(parseResetTime("try again at Dec 28th, 2026 1:50 PM.", now)).toEqual(new Date(2026, 11, 28, 13, 50));
});

test.each(["Try again later.", "resets 2am (Mars/Olympus)", "try again in 99999999999 days"])(
  "%s names no time",
  (message) => {
    expect(parseResetTime(message, NOW)).toBeNull();
  },
);
