// The pictures of one run, and the controls that move them all through time together.

const SLIDER_STEPS = 1000;
const SECONDS_TO_PLAY_A_VIEW = 20;
const ICONS = {
  "Previous moment of the story": "M3 3h2v10H3zM13 3v10L6 8z",
  "Previous change of the logs": "M10.5 2.5 12 4 8 8l4 4-1.5 1.5L5 8z",
  Play: "M4 2v12l10-6z",
  Pause: "M4 3h3v10H4zM9 3h3v10H9z",
  "Next change of the logs": "M5.5 2.5 4 4l4 4-4 4 1.5 1.5L11 8z",
  "Next moment of the story": "M11 3h2v10h-2zM3 3v10l7-5z",
  "Zoom out": "M3 7h10v2H3z",
  "Zoom in": "M3 7h4V3h2v4h4v2H9v4H7V9H3z",
};

function labelIcon(button, label) {
  button.title = button.ariaLabel = label;
  return fill(button, el("svg", { viewBox: "0 0 16 16", "aria-hidden": true }, el("path", { d: ICONS[label] })));
}

class Viewer {
  constructor(root) {
    this.root = root;
    this.recording = new Recording(root.querySelector("script").textContent);
    this.featured = root.dataset.findings.split(" ").flatMap((index) => this.recording.findings[index] ?? []);
    this.frames = [];
    this.copies = []; // the appends of the record that is followed
    this.time = 0;
  }

  async open() {
    const { recording } = this;
    this.throughput = await Promise.all(recording.throughput.map((one) => recording.series(one)));
    this.lag = await Promise.all(recording.lag.map((one) => recording.series(one)));
    const busy = [...this.throughput, ...this.lag].flatMap(({ buckets }) => buckets);
    this.axis = new Axis(
      [...recording.story, ...busy].map(({ at }) => at),
      recording.end,
    );
    this.charts = [new Timeline(this), ...(busy.length > 0 ? [new Plots(this)] : [])];
    this.logs = recording.partitions.length > 0 ? new Logs(this) : undefined;
    this.journey = recording.producers.size > 0 ? new Journey(this) : undefined;
    const leftOut =
      recording.leftOut.length > 0 &&
      el("p.note", {}, `To stay small, this page leaves out ${recording.leftOut.join("; ")}.`);
    const [timeline, plots] = this.charts.map((chart) => chart.card());
    fill(
      this.root,
      this.controls(),
      timeline,
      this.logs?.card(),
      plots,
      this.journey?.card(),
      this.storyCard(),
      leftOut,
    );

    if (this.logs) await this.load(recording.partitions[0]);
    const [producer] = recording.producers.keys();
    const first = this.featured.map((finding) => finding.first).find((name) => recording.identify(name));
    if (this.journey) await this.trace(first ?? `${producer}-1`);
    this.time = this.tellingTime();
    await this.redraw();
    let width = this.root.clientWidth;
    new ResizeObserver(() => {
      if (this.root.clientWidth === width || this.root.clientWidth === 0) return;
      width = this.root.clientWidth;
      requestAnimationFrame(() => this.redraw());
    }).observe(this.root);
    this.root.classList.add("ready");
    return this;
  }

  // Just before a log first loses records, or else at the first harm.
  tellingTime() {
    const shrinks = (replica, next) =>
      next.replicas.some(({ host, end }) => host === replica.host && end < replica.end);
    const cut = this.frames.find((frame, index) => this.frames[index - 1]?.replicas.some((one) => shrinks(one, frame)));
    const harm = this.recording.story.find(({ weight }) => WEIGHTS[weight] === "harm");
    return cut ? cut.at - 1 : (harm?.at ?? this.recording.end);
  }

  controls() {
    const button = (label, onclick) => labelIcon(el("button.icon", { onclick }), label);
    const zoom = (factor) => {
      this.axis.zoom(factor, this.time);
      this.redraw();
    };
    this.playButton = button("Play", () => (this.playing ? this.pause() : this.play()));
    this.clock = el("output.clock", { "aria-live": "off" });
    this.caption = el("p.caption");
    const oninput = (event) => this.goTo(this.axis.time(event.target.value / SLIDER_STEPS));
    this.slider = el("input", { type: "range", min: 0, max: SLIDER_STEPS, "aria-label": "Time", oninput });
    const steps = [
      button("Previous moment of the story", () => this.step(this.recording.story, -1)),
      button("Previous change of the logs", () => this.step(this.frames, -1)),
      this.playButton,
      button("Next change of the logs", () => this.step(this.frames, 1)),
      button("Next moment of the story", () => this.step(this.recording.story, 1)),
    ];
    const zooms = el(
      "div.buttons",
      {},
      button("Zoom out", () => zoom(1 / 3)),
      button("Zoom in", () => zoom(3)),
    );
    return el("div.card.controls", {}, el("div.buttons", {}, steps), this.caption, zooms, this.clock, this.slider);
  }

  storyCard() {
    this.storyItems = this.recording.story.map(({ at, weight, text, isQuote }, index) => {
      const parts = [
        el(`i.pin.${WEIGHTS[weight]}`, {}, index + 1),
        el("span.time", {}, timeText(at)),
        el(isQuote ? "span.quote" : "span", {}, text),
      ];
      return el("li", {}, el("button", { onclick: () => this.goTo(at) }, parts));
    });
    const header = el("header", {}, el("h2", {}, "Story"));
    return this.storyItems.length > 0 && el("section.card.story", {}, header, el("ol", {}, this.storyItems));
  }

  step(items, direction) {
    const item = direction > 0 ? items[indexAt(items, this.time) + 1] : items[indexAt(items, this.time - 1)];
    this.goTo(item?.at ?? (direction > 0 ? this.recording.end : 0));
  }

  play() {
    if (this.time >= this.recording.end) this.setTime(0);
    labelIcon(this.playButton, "Pause");
    let last;
    const advance = (now) => {
      const by = (now - (last ?? now)) / 1000 / SECONDS_TO_PLAY_A_VIEW;
      last = now;
      this.setTime(Math.max(this.axis.time(this.axis.x(this.time) + by), this.time + 1));
      if (this.time >= this.recording.end) this.pause();
      else this.playing = requestAnimationFrame(advance);
    };
    this.playing = requestAnimationFrame(advance);
  }

  pause() {
    if (!this.playing) return;
    cancelAnimationFrame(this.playing);
    this.playing = undefined;
    labelIcon(this.playButton, "Play");
  }

  goTo(time) {
    this.pause();
    this.setTime(time);
  }

  setTime(time) {
    this.time = clamp(time, 0, this.recording.end);
    if (Math.abs(this.axis.x(this.time) - 0.5) <= 0.501) return this.showTime();
    this.axis.centre(this.time);
    return this.redraw();
  }

  redraw() {
    for (const chart of this.charts) chart.draw();
    return this.showTime();
  }

  showTime() {
    const { story } = this.recording;
    const index = indexAt(story, this.time);
    // Of one instant's lines, the weightiest tells the most.
    const [line] = story
      .filter(({ at }) => at === story[index]?.at)
      .sort((first, second) => second.weight - first.weight);
    fill(this.clock, timeText(this.time, 4));
    this.clock.dataset.microseconds = this.time;
    fill(this.caption, line && [el("span.time", {}, timeText(line.at)), line.text]);
    this.slider.value = Math.round(this.axis.x(this.time) * SLIDER_STEPS);
    this.slider.ariaValueText = `${timeText(this.time)}${line ? `, after: ${line.text}` : ""}`;
    this.storyItems.forEach((item, number) => item.classList.toggle("now", story[number] === line));
    for (const chart of this.charts) chart.moveCursor();
    return this.logs?.draw();
  }

  async load(partition) {
    if (partition === this.partition) return;
    this.frames = await this.recording.frames(partition);
    this.partition = partition;
    this.longestLog = this.frames.reduce((most, { replicas }) => Math.max(most, ...replicas.map(({ end }) => end)), 1);
  }

  async choose(partition) {
    await this.load(partition);
    await this.redraw();
  }

  // Shows a record's journey, and turns to the partition that it went to.
  async trace(name) {
    const id = this.recording.identify(name);
    if (!id) return this.journey.refuse(name);
    const journey = await this.recording.journey(id);
    this.record = `${id.producer}-${id.number}`;
    this.copies = journey?.hops.filter(({ kind }) => kind === "appended") ?? [];
    this.journey.draw(this.record, journey);
    const holds = (partition) => this.copies.some((copy) => copy.name === partition.name);
    if (this.logs && !holds(this.partition)) await this.load(this.recording.partitions.find(holds) ?? this.partition);
  }

  async follow(name) {
    const cameFromOutside = !this.journey.element.contains(document.activeElement);
    await this.trace(name);
    await this.redraw();
    if (!cameFromOutside) return;
    this.journey.diagram.focus({ preventScroll: true });
    this.journey.element.scrollIntoView();
  }
}
