// The time axis that the dial and every lifespan share. A place is 0 at its start and 1 at its end.

import { dayFromNumber, dayNumber, formatter } from "./days.js";

const SHORTEST = 21;
// One memory from childhood must not squeeze the last few years into a sliver.
const LONGEST = 5 * 365;
const ROOM_BEFORE = 0.03;
const ROOM_AFTER = 0.16;
const MOST_TICKS = 7;

const dayAndMonth = formatter({ day: "numeric", month: "short" });
const month = formatter({ month: "short" });

export function timeAxis(earliest, today) {
  const now = dayNumber(today);
  const span = Math.min(Math.max(now - dayNumber(earliest ?? today), SHORTEST), LONGEST);
  const first = now - Math.ceil(span * (1 + ROOM_BEFORE));
  const last = now + Math.ceil(span * ROOM_AFTER);
  const place = (time) => Math.min(Math.max((dayNumber(time) - first) / (last - first), 0), 1);
  return { first, last, today, place, ticks: ticks(first, last) };
}

function ticks(first, last) {
  const days = Array.from({ length: last - first }, (_, offset) => dayFromNumber(first + offset));
  const months = days.filter((day) => day.endsWith("-01"));
  if (months.length < 3) {
    const marks = days.length < 45 ? /-(01|08|15|22)$/ : /-(01|15)$/;
    return days.filter((day) => marks.test(day)).map((day) => ({ day, label: dayAndMonth(day) }));
  }
  const step = [1, 2, 3, 6, 12].find((every) => months.length / every <= MOST_TICKS);
  return months
    .filter((day) => (day.slice(5, 7) - 1) % step === 0)
    .map((day) => ({ day, label: day.endsWith("-01-01") ? day.slice(0, 4) : month(day) }));
}
