// The time axis that the timeline, the plots and the slider share. Long stretches in which nothing happens are folded,
// and the rest can be zoomed. A `place` runs from 0 to 1 over the whole run, and an `x` over what is in view.

const FOLD_WIDTH = 0.05;
const TICK_STEPS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500].map((count) => count * MILLISECOND),
  ...[1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200].map((count) => count * SECOND),
  ...[1, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 10, 50, 500].map((count) => count * DAY),
];

// The few longest gaps, as long as each would crowd out the rest.
function gapsToFold(moments, end) {
  const mostFolds = 6;
  const times = [0, ...moments, end].sort((first, second) => first - second);
  const gaps = times.slice(1).map((to, index) => ({ from: times[index], to, length: to - times[index] }));
  gaps.sort((first, second) => second.length - first.length);
  const folded = [];
  let rest = end;
  for (const gap of gaps.slice(0, mostFolds)) {
    if (gap.length < 10 * MINUTE || gap.length < rest / 5) break;
    folded.push(gap);
    rest -= gap.length;
  }
  const margin = clamp(rest / 20, SECOND, MINUTE);
  const trimmed = folded.map(({ from, to }) => ({ from: from + margin, to: to - margin }));
  return trimmed.sort((first, second) => first.from - second.from);
}

class Axis {
  constructor(moments, end) {
    this.end = Math.max(end, MILLISECOND);
    const folds = gapsToFold(moments, this.end);
    const unfolded = folds.reduce((rest, { from, to }) => rest - (to - from), this.end);
    const edges = [0, ...folds.flatMap(({ from, to }) => [from, to]), this.end];
    this.perTime = (1 - folds.length * FOLD_WIDTH) / unfolded;
    let right = 0;
    this.pieces = edges.slice(1).map((to, index) => {
      const [at, left, folded] = [edges[index], right, index % 2 === 1];
      right += folded ? FOLD_WIDTH : (to - at) * this.perTime;
      return { at, to, left, right, folded };
    });
    this.left = 0;
    this.width = 1;
  }

  place(time) {
    const { at, to, left, right } = this.pieces[Math.max(indexAt(this.pieces, time), 0)];
    return left + ((right - left) * (time - at)) / (to - at);
  }

  x(time) {
    return (this.place(time) - this.left) / this.width;
  }

  time(x) {
    const place = this.left + x * this.width;
    const { at, to, left, right } = this.pieces.findLast((piece) => piece.left <= place) ?? this.pieces[0];
    return clamp(Math.round(at + ((to - at) * (place - left)) / (right - left)), 0, this.end);
  }

  // How much time the view would hold if nothing were folded.
  get span() {
    return this.width / this.perTime;
  }

  zoom(factor, time) {
    this.width = clamp(this.width / factor, Math.min(10 * MILLISECOND * this.perTime, 1), 1);
    this.centre(time);
  }

  centre(time) {
    this.left = clamp(this.place(time) - this.width / 2, 0, 1 - this.width);
  }

  // The style that lays an element over a stretch of time; nothing if that is out of view.
  box(from, to) {
    const [left, right] = [this.x(from), this.x(to)];
    if (right < 0 || left > 1 + 1e-9) return undefined;
    return { left: percent(Math.max(left, 0)), width: percent(Math.min(right, 1) - Math.max(left, 0)) };
  }

  ticks(pixels) {
    const step = TICK_STEPS.find((length) => (length / this.span) * pixels >= 64) ?? TICK_STEPS.at(-1);
    const ticks = [];
    let free = 0;
    for (const piece of this.pieces.filter(({ folded }) => !folded)) {
      const last = Math.min(piece.to, this.time(1));
      for (let at = Math.ceil(Math.max(piece.at, this.time(0)) / step) * step; at <= last; at += step) {
        const tick = { x: this.x(at), label: timeText(at) };
        const right = tick.x * pixels + 7 * tick.label.length + 8;
        if (tick.x * pixels < free || right > pixels + 8) continue;
        ticks.push(tick);
        free = right;
      }
    }
    return ticks;
  }
}

// Rows over the axis, with its labels, its folds and the cursor. Pointing at it moves the time.
class Chart {
  constructor(viewer) {
    this.viewer = viewer;
    this.cursor = el("div.cursor");
    this.backdrop = el("div.backdrop", { "aria-hidden": true });
    this.rows = el("div.rows");
    const point = (event) => {
      const { left, width } = this.backdrop.getBoundingClientRect();
      if (event.clientX < left || event.target.closest("button")) return;
      viewer.goTo(viewer.axis.time(Math.min((event.clientX - left) / width, 1)));
    };
    const onpointermove = (event) => event.buttons === 1 && event.pointerType === "mouse" && point(event);
    this.element = el("div.chart", { onclick: point, onpointermove }, this.backdrop, this.rows);
  }

  get pixels() {
    return this.backdrop.clientWidth;
  }

  draw(rows) {
    const { axis } = this.viewer;
    const tick = ({ x, label }) => el("span.tick", { style: { left: percent(x) } }, label);
    const fold = ({ at, to, folded }) => folded && axis.box(at, to) && el("span.fold", { style: axis.box(at, to) });
    fill(this.backdrop, axis.ticks(this.pixels).map(tick), axis.pieces.map(fold), this.cursor);
    fill(this.rows, rows);
  }

  moveCursor() {
    this.cursor.style.left = percent(clamp(this.viewer.axis.x(this.viewer.time), 0, 1));
  }
}

const chartRow = (kind, label, ...tracks) =>
  el(`div.row.${kind}`, {}, el("div.label", {}, label), el("div.tracks", {}, tracks));
const legend = (...entries) =>
  el(
    "ul.legend",
    {},
    entries.map(([kind, text]) => el("li", {}, el(`i.${kind}`), text)),
  );
