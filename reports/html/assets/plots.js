// Throughput and lag, as step lines over the shared axis. Each line has its own dashes as well as its own colour.

const PLOT_SIZE = 1000;
const FLOWS = ["sent", "acked", "failed", "processed"];

// Records a second in bins of a round width: [{at, value}], each lasting until the next.
function ratesOf({ buckets }, bin) {
  const steps = [];
  for (const { at, sum } of buckets) {
    const start = Math.floor(at / bin) * bin;
    if (steps.at(-2)?.at !== start) {
      if (steps.at(-1)?.at === start) steps.pop();
      steps.push({ at: start, value: 0 }, { at: start + bin, value: 0 });
    }
    steps.at(-2).value += (sum * SECOND) / bin;
  }
  return steps;
}

const levelsOf = ({ buckets, width }) =>
  buckets.flatMap(({ at, peak, last }) => [
    { at, value: peak },
    { at: at + width, value: last },
  ]);

function roundCeiling(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].find((factor) => factor * power >= value);
}

class Plots extends Chart {
  card() {
    return el("section.card.plots", {}, el("header", {}, el("h2", {}, "Throughput and lag")), this.element);
  }

  path(steps, top, number) {
    const y = (value) => (PLOT_SIZE * (1 - Math.max(value, 0) / top)).toFixed(1);
    const x = (at) => (PLOT_SIZE * clamp(this.viewer.axis.x(at), 0, 1)).toFixed(1);
    const moves = steps.map(({ at, value }) => `H${x(at)}V${y(value)}`);
    return el(`path.line${number}`, { d: `M0 ${PLOT_SIZE}${moves.join("")}H${PLOT_SIZE}` });
  }

  plot(title, lines) {
    if (lines.length === 0) return null;
    const { axis } = this.viewer;
    for (const line of lines) {
      line.shown = line.steps.slice(
        Math.max(indexAt(line.steps, axis.time(0)), 0),
        indexAt(line.steps, axis.time(1)) + 1,
      );
      line.reading = el("b");
    }
    const peak = Math.max(...lines.flatMap(({ shown }) => shown.map(({ value }) => value)), 0);
    const top = roundCeiling(peak || 1);
    const label = `${title}, at most ${numberText(peak, 1)}`;
    const picture = el(
      "svg",
      { viewBox: `0 0 ${PLOT_SIZE} ${PLOT_SIZE}`, preserveAspectRatio: "none", role: "img", "aria-label": label },
      lines.map(({ shown, number }) => this.path(shown, top, number)),
    );
    const sample = (number) => el("svg", { viewBox: "0 0 26 8" }, el(`path.line${number}`, { d: "M0 4H26" }));
    const key = lines.map(({ name, reading, number }) => el("li", {}, sample(number), name, reading));
    const scale = [top, top / 2, 0].map((value) => el("span", {}, numberText(value, 3)));
    this.lines.push(...lines);
    return [el("div.heading", {}, el("h3", {}, title), el("ul.legend", {}, key)), chartRow("plot", scale, picture)];
  }

  draw() {
    const { axis, throughput, lag } = this.viewer;
    const least = Math.max(axis.span / 100, ...throughput.map(({ width }) => width));
    const divides = (step) => throughput.every(({ width }) => step % width === 0);
    const widest = Math.max(...throughput.map(({ width }) => width));
    const bin = TICK_STEPS.find((step) => step >= least && divides(step)) ?? widest * Math.ceil(least / widest);
    const rates = throughput.map((one) => ({
      name: one.name,
      number: FLOWS.indexOf(one.name),
      steps: ratesOf(one, bin),
    }));
    const lags = lag.map((one, number) => ({ name: one.name, number, steps: levelsOf(one) }));
    this.lines = [];
    super.draw([this.plot("Records a second", rates), this.plot("Lag, in records", lags)]);
  }

  moveCursor() {
    super.moveCursor();
    for (const { steps, reading } of this.lines) {
      fill(reading, numberText(steps[indexAt(steps, this.viewer.time)]?.value ?? 0, 1));
    }
  }
}
