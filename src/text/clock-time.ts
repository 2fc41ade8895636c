export const CLOCK_TIME_FORMS = 'a local time such as "07:00" or "7am", or a date and time such as "2030-01-31 07:00"';

/** The next moment after `now` at which the local clock shows `text`, or the dated moment that it names. */
export function parseClockTime(text: string, now: Date): Date | null {
  const trimmed = text.trim();
  if (/^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(trimmed)) {
    const dated = new Date(trimmed.replace(" ", "T"));
    return Number.isNaN(dated.getTime()) ? null : dated;
  }

  const [, hourText, minuteText, secondText, half] =
    /^(\d\d?)(?::([0-5]\d)(?::([0-5]\d))?)?\s*(am|pm)?$/i.exec(trimmed) ?? [];
  // A bare number could as well be a duration.
  if (hourText === undefined || (minuteText === undefined && half === undefined)) return null;
  if (Number(hourText) > (half === undefined ? 23 : 12)) return null;

  const hour = half === undefined ? Number(hourText) : (Number(hourText) % 12) + (/pm/i.test(half) ? 12 : 0);
  const onDay = (offset: number) => {
    const day = now.getDate() + offset;
    return new Date(now.getFullYear(), now.getMonth(), day, hour, Number(minuteText ?? 0), Number(secondText ?? 0));
  };
  return onDay(0) > now ? onDay(0) : onDay(1);
}

/** `2030-01-31 07:00`, by the local clock. */
export function formatDateTime(moment: Date | string | number): string {
  const date = new Date(moment);
  const day = `${date.getFullYear()}-${pad(date.getMonth() + 1)}-${pad(date.getDate())}`;
  return `${day} ${pad(date.getHours())}:${pad(date.getMinutes())}`;
}

/** `07:00:05`, by the local clock. */
export function formatTimeOfDay(moment: Date | string | number): string {
  const date = new Date(moment);
  return [date.getHours(), date.getMinutes(), date.getSeconds()].map(pad).join(":");
}

function pad(value: number): string {
  return String(value).padStart(2, "0");
}
