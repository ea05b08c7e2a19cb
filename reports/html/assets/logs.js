// The replicas of one partition at the slider's time: each whole log to one scale, then the offsets that matter.

const EPOCH_COLOURS = 5;
const epochClass = (epoch) => (epoch < 0 ? "gap" : `epoch${epoch % EPOCH_COLOURS}`);

// The first offset at which two replicas hold different records.
function divergenceOf(replicas) {
  const starts = replicas.flatMap(({ epochs, start }) => [start, ...epochs.map(({ at }) => at)]);
  const epochsAt = (offset) => new Set(replicas.map((one) => epochAt(one, offset)).filter((epoch) => epoch >= 0));
  return starts.sort((first, second) => first - second).find((offset) => epochsAt(offset).size > 1);
}

// The anchors, in order of importance, and then their neighbours.
function offsetsAround(anchors, first, end, most) {
  const offsets = new Set();
  for (let distance = 0; distance < most; distance++) {
    for (const offset of anchors.flatMap((anchor) => [anchor - distance, anchor + distance])) {
      if (offset >= first && offset < end && offsets.size < most) offsets.add(offset);
    }
  }
  return [...offsets].sort((one, other) => one - other);
}

class Logs {
  constructor(viewer) {
    this.viewer = viewer;
    this.status = el("p.status");
    this.bars = el("div.replicas");
    this.cells = el("div.scroll.cells");
  }

  card() {
    const { partitions } = this.viewer.recording;
    const byName = [...partitions].sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));
    const options = byName.map((one) =>
      el("option", { value: partitions.indexOf(one) }, one.name, one.deleted !== undefined && " (deleted)"),
    );
    const onchange = (event) => this.viewer.choose(partitions[event.target.value]);
    this.choice = el("select", { "aria-label": "Partition", onchange }, options);
    const key = legend(["watermark", "high watermark"], ["uncommitted", "above it"], ["commit", "committed offset"]);
    const header = el("header", {}, el("h2", {}, "Logs of"), this.choice, this.status, key);
    return el("section.card.logs", {}, header, this.bars, this.cells);
  }

  stateOf(frame, replica) {
    const { recording, time } = this.viewer;
    const lasts = ({ from, to }) => from <= time && (time < to || to === recording.end) && to > from;
    const down = faultsOf(recording, replica.host).find((fault) => fault.down && lasts(fault));
    const role = frame.leader === replica.host ? "leader" : replica.inSync ? "in ISR" : "out of ISR";
    return { role, down: down?.label };
  }

  replicaRow(frame, replica, box) {
    const { role, down } = this.stateOf(frame, replica);
    const { start, localStart, end, highWatermark, cleanedTo, epochs } = replica;
    const runs = epochs.map(({ at, epoch }, index) => {
      const [from, to] = [Math.max(at, start, localStart), epochs[index + 1]?.at ?? end];
      const label = epoch < 0 ? "compacted" : `epoch ${epoch}`;
      const isWide = pixelsOf(box(from, to), this.trackPixels) > 56;
      const attributes = { style: box(from, to), title: `${label}: offsets ${from} to ${to - 1}` };
      return (
        to > from &&
        el(`div.bar.${epochClass(epoch)}`, attributes, el(`span.${isWide ? "inside" : "unseen"}`, {}, label))
      );
    });
    const title = `only in the object store: offsets ${start} to ${localStart - 1}`;
    const stored = localStart > start && el("div.bar.gap", { style: box(start, localStart), title });
    const uncommitted =
      end > highWatermark && el("div.uncommitted", { style: box(Math.max(highWatermark, start), end) });
    const figures = [
      start > 0 && ["start", start],
      localStart > start && ["in the object store below", localStart],
      cleanedTo > start && ["compacted to", cleanedTo],
      ["HW", highWatermark],
      ["end", end],
    ];
    return el(
      `div.replica.${down ? "down" : ""}`,
      {},
      el(
        "div.label",
        {},
        this.viewer.recording.hosts[replica.host].name,
        el("small", {}, role, down && el("em", {}, `, ${down}`)),
      ),
      el("div.log", {}, stored, runs, uncommitted, el("i.watermark", { style: { left: box(highWatermark, 0).left } })),
      this.figures(figures),
    );
  }

  groupRow({ group, committed, workedTo }, box) {
    const worked = workedTo >= 0 && el("div.worked", { style: box(0, workedTo) });
    const mark = committed >= 0 && el("i.commit", { style: { left: box(committed, 0).left } });
    return el(
      "div.replica.group",
      {},
      el("div.label", {}, this.viewer.recording.groups[group].name, el("small", {}, "group")),
      el("div.log", {}, worked, mark),
      this.figures([["committed", committed < 0 ? "none" : committed], workedTo >= 0 && ["worked to", workedTo]]),
    );
  }

  figures(pairs) {
    const shown = pairs.filter(Boolean).map(([name, value]) => el("span", {}, `${name} `, el("b", {}, value), " "));
    return el("div.offsets", {}, shown);
  }

  async cell(replica, offset) {
    const { recording, partition, featured, record } = this.viewer;
    const epoch = epochAt(replica, offset);
    if (epoch === undefined) return el("td");
    if (offset < replica.localStart) return el("td", {}, el("div.cell.gap", {}, "in the store"));
    const name = epoch < 0 ? null : await recording.recordAt(partition, offset, epoch);
    const kind = `${epochClass(epoch)}.${offset >= replica.highWatermark ? "above" : ""}`;
    if (!name) {
      const what = epoch < 0 ? "compacted" : name === null ? "marker" : "left out";
      return el("td", {}, el(`div.cell.${kind}`, {}, what, epoch >= 0 && el("small", {}, `epoch ${epoch}`)));
    }
    const hops = (await recording.journey(recording.identify(name)))?.hops ?? [];
    const harms = (finding) => hops.some((hop) => hop.kind === "harmed" && recording.findings[hop.detail] === finding);
    const harm = featured.find(harms);
    const attributes = {
      title: `Follow ${name}`,
      "aria-current": name === record,
      onclick: () => this.viewer.follow(name),
    };
    const note = el("small", {}, `e${epoch}`, harm && el("em", {}, ` ✕ ${harm.kind}`));
    return el("td", {}, el(`button.cell.${kind}.${harm ? "doomed" : ""}`, attributes, el("span", {}, name), note));
  }

  async cellTable({ replicas }) {
    const { recording, partition, copies } = this.viewer;
    const [first, end] = [Math.min(...replicas.map((one) => one.start)), Math.max(...replicas.map((one) => one.end))];
    const followed = copies.filter(({ name }) => name === partition.name).map(({ offset }) => offset);
    const ends = replicas.map((one) => one.end - 1);
    const anchors = [divergenceOf(replicas), ...followed, ...ends].filter((offset) => offset >= first && offset < end);
    const offsets = offsetsAround(
      [...new Set(anchors)],
      first,
      end,
      clamp(Math.floor(this.bars.clientWidth / 124), 3, 12),
    );
    if (offsets.length === 0) return el("p.note", {}, "Every log is empty.");
    const columns = offsets.flatMap((offset, index) =>
      offset > (offsets[index - 1] ?? first - 1) + 1 ? [null, offset] : [offset],
    );
    const row = async (replica) => {
      const cells = await Promise.all(
        columns.map((offset) => (offset === null ? el("td.skip") : this.cell(replica, offset))),
      );
      return el("tr", {}, el("th", { scope: "row" }, recording.hosts[replica.host].name), cells);
    };
    const headings = columns.map((offset) =>
      offset === null ? el("th.skip", {}, "⋯") : el("th", { scope: "col" }, offset),
    );
    const head = el("thead", {}, el("tr", {}, el("th", {}, "offset"), headings));
    return el("table", {}, head, el("tbody", {}, await Promise.all(replicas.map(row))));
  }

  async draw() {
    const { recording, partition, frames, time } = this.viewer;
    const frame = time >= partition.deleted ? undefined : frames[indexAt(frames, time)];
    const turn = (this.turn = Symbol());
    const table = frame && (await this.cellTable(frame));
    if (turn !== this.turn) return;

    this.choice.value = recording.partitions.indexOf(partition);
    const box = (from, to) => {
      const [left, right] = [from, to].map((offset) => clamp(offset / this.viewer.longestLog, 0, 1));
      return { left: percent(left), width: percent(right - left) };
    };
    this.trackPixels = this.bars.querySelector(".log")?.clientWidth ?? this.bars.clientWidth * 0.6;
    const leader =
      frame?.leader >= 0 ? `${recording.hosts[frame.leader].name} leads in epoch ${frame.epoch}` : "No leader";
    const age = recording.resolution > 1 && frame ? `, as of ${timeText(frame.at)}` : "";
    fill(this.status, frame ? leader + age : "It does not exist at this time");
    fill(
      this.bars,
      frame?.replicas.map((one) => this.replicaRow(frame, one, box)),
      frame?.groups.map((one) => this.groupRow(one, box)),
    );
    fill(this.cells, table);
  }
}
