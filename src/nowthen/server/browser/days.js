// A day is "2026-03-01" in the store's time zone, whatever the zone of this browser.

const DAY = 86_400_000;

export const dayOf = (time) => time.slice(0, 10);
export const dayNumber = (time) => Date.parse(dayOf(time)) / DAY;
export const dayFromNumber = (number) => dayOf(new Date(number * DAY).toISOString());

export function formatter(options) {
  const format = new Intl.DateTimeFormat("en-GB", { ...options, timeZone: "UTC" });
  return (time) => format.format(new Date(dayOf(time)));
}

export const shortDay = formatter({ day: "numeric", month: "short", year: "numeric" });
export const longDay = formatter({ day: "numeric", month: "long", year: "numeric" });

export const isDay = (text) => /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text));

export function todayIn(timeZone) {
  // Swedish dates are written year first, as a day is here.
  const today = (options) => new Date().toLocaleDateString("sv", options);
  try {
    return today({ timeZone });
  } catch {
    // The store's zone can be one that this browser has no name for.
    return today({});
  }
}
