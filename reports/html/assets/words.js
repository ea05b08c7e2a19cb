// Times are microseconds since time 0.
const MILLISECOND = 1000;
const SECOND = 1000 * MILLISECOND;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const numberText = (number, digits = 0) => number.toLocaleString("en", { maximumFractionDigits: digits });
const counted = (count, noun) => `${numberText(count)} ${noun}${count === 1 ? "" : "s"}`;

// "82.5 s"; from 1,000 s on, "2 d 16 h 1 min 3.2 s". `digits` is how many decimals the seconds may have.
function timeText(time, digits = 3) {
  if (time < 1000 * SECOND) return `${numberText(time / SECOND, digits)} s`;
  const parts = [
    [Math.floor(time / DAY), "d"],
    [Math.floor((time % DAY) / HOUR), "h"],
    [Math.floor((time % HOUR) / MINUTE), "min"],
    [Math.floor((time % MINUTE) / 10 ** (6 - digits)) / 10 ** digits, "s"],
  ];
  return parts.flatMap(([count, unit]) => (count > 0 ? [`${count} ${unit}`] : [])).join(" ");
}
