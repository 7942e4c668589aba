// How figures, periods and sources are put into words.

import { shortDay } from "./days.js";

export const figure = (number) => number.toLocaleString("en");
export const percent = (share) =>
  share.toLocaleString("en", { style: "percent", maximumFractionDigits: 1 });
export const counted = (number, one, many = `${one}s`) =>
  `${figure(number)} ${number === 1 ? one : many}`;
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** When a memory or a hit held. */
export function period({ status, valid_from, valid_to, sources }) {
  if (status === "retracted") return "never true";
  if (valid_to) return `${shortDay(valid_from)} – ${shortDay(valid_to)}`;
  if (!sources[0].dated) return "undated";
  return `${status === "upcoming" ? "from" : "since"} ${shortDay(valid_from)}`;
}

export function origin({ label, speaker, role, dated, said_at }) {
  const writer = speaker ?? (role === "user" ? null : `the ${role}`);
  return dotted(label, writer && `by ${writer}`, dated ? `said ${shortDay(said_at)}` : "undated");
}
