// A lane for each host: its faults above, and below them its role in the chosen partition or in its group.

const LETTER_PIXELS = 6.8;
const WEIGHTS = ["detail", "reaction", "harm", "fault"];

// Turns [{at, ...}] into spans that each last until the next, joining equal neighbours. `describe` gives [kind, label].
function spansOf(changes, end, describe) {
  const spans = [];
  changes.forEach((change, index) => {
    const [kind, label] = describe(change) ?? [];
    const to = changes[index + 1]?.at ?? end;
    const last = spans.at(-1);
    if (last && last.label === label && last.to === change.at) last.to = to;
    else if (kind) spans.push({ from: change.at, to, kind, label });
  });
  return spans;
}

function roleIn(frame, host) {
  if (frame.leader === host) return ["leader", `leader, epoch ${frame.epoch}`];
  const replica = frame.replicas.find((one) => one.host === host);
  return replica && (replica.inSync ? ["insync", "in ISR"] : ["behind", "out of ISR"]);
}

// Like faults that begin and end together are one, so a partition of the network takes one line.
function faultsOf(recording, host) {
  const joined = new Map();
  for (const fault of recording.hosts[host].lane?.faults ?? []) {
    const mirrors = ({ peer, from, to }) => peer === host && from === fault.from && to === fault.to;
    const label = recording.hosts[fault.peer]?.lane?.faults.some(mirrors) ? "cut off from" : fault.label;
    const key = `${fault.from} ${fault.to} ${label}`;
    const peer = fault.peer >= 0 ? ` ${recording.hosts[fault.peer].name}` : "";
    if (!joined.has(key)) joined.set(key, { ...fault, label: label + peer });
    else if (peer) joined.get(key).label += `,${peer}`;
  }
  return [...joined.values()];
}

class Timeline extends Chart {
  card() {
    const key = legend(
      ["fault", "fault"],
      ["leader", "leader"],
      ["insync", "in ISR"],
      ["behind", "out of ISR"],
      ["rebalance", "rebalance"],
    );
    return el("section.card.timeline", {}, el("header", {}, el("h2", {}, "Timeline"), key), this.element);
  }

  bar({ from, to, kind, label }, labelPlace) {
    const style = this.viewer.axis.box(from, to);
    const title = `${label}: ${timeText(from)}${to > from ? ` to ${timeText(to)}` : ""}`;
    const room = pixelsOf(style, this.pixels);
    const place =
      room >= label.length * LETTER_PIXELS + 10 ? "inside" : (labelPlace ?? (room > 44 ? "inside" : "unseen"));
    const text = el(`span.${place}`, {}, label);
    return style && el(`div.bar.${kind}`, { style, title }, text);
  }

  track(spans) {
    const bars = spans.map((span) => this.bar(span));
    return bars.length > 0 && el("div.track", {}, bars);
  }

  // A fault's label stands beside it if need be, so faults take as many lines as keep them apart.
  faultTracks(host) {
    const mostLines = 4;
    const lines = [];
    for (const fault of faultsOf(this.viewer.recording, host)) {
      if (!this.viewer.axis.box(fault.from, fault.to)) continue;
      let [left, right] = [fault.from, fault.to].map((time) => clamp(this.viewer.axis.x(time), 0, 1) * this.pixels);
      const needs = fault.label.length * LETTER_PIXELS + 10;
      const place = right + needs <= this.pixels ? "after" : left >= needs ? "before" : undefined;
      if (right - left < needs && place === "after") right += needs;
      else if (right - left < needs && place === "before") left -= needs;
      let line = lines.find(({ free }) => free <= left + 0.5);
      if (!line && lines.length < mostLines) lines.push((line = { bars: [] }));
      (line ?? lines.at(-1)).bars.push(this.bar({ ...fault, kind: "fault" }, line && place));
      if (line) line.free = right;
    }
    return lines.map(({ bars }) => el("div.track", {}, bars));
  }

  lane({ name, lane, group }, host) {
    if (!lane) return null;
    const { recording, frames, partition } = this.viewer;
    const levels = (list, describe) => {
      const changes = list.map(([at, value]) => ({ at, value }));
      return spansOf(changes, recording.end, ({ value }) => (value > 0 ? describe(value) : undefined));
    };
    const owned = levels(lane.owned, (count) => ["client", counted(count, "partition")]);
    const rebalances = levels(recording.groups[group]?.rebalancing ?? [], () => ["rebalance", "rebalance"]);
    const [from, to] = lane.sending ?? [];
    const tracks = [
      this.faultTracks(host),
      this.track(spansOf(frames, partition?.deleted ?? recording.end, (frame) => roleIn(frame, host))),
      this.track(levels(lane.control, () => ["client", "active controller"])),
      this.track([...owned, ...rebalances]),
      this.track(lane.sending ? [{ from, to, kind: "client", label: "sending" }] : []),
    ];
    return tracks.flat().some(Boolean) && chartRow("lane", name, tracks);
  }

  // The numbers are those of the story. Where two would overlap, the weightier stays.
  storyRow() {
    const { axis, recording } = this.viewer;
    const moments = recording.story.map((line, index) => ({ ...line, number: index + 1, x: axis.x(line.at) }));
    const shown = [];
    for (const moment of moments.sort((first, second) => second.weight - first.weight)) {
      const isClear = shown.every(({ x }) => Math.abs(x - moment.x) * this.pixels >= 21);
      if (isClear && axis.box(moment.at, moment.at)) shown.push(moment);
    }
    const pins = shown.map(({ at, text, weight, number, x }) => {
      const onclick = () => this.viewer.goTo(at);
      const attributes = { style: { left: percent(x) }, title: `${timeText(at)}: ${text}`, tabindex: -1, onclick };
      return el(`button.pin.${WEIGHTS[weight]}`, attributes, number);
    });
    return chartRow("moments", "story", el("div.track", {}, pins));
  }

  harmRow({ kind, count, sent }) {
    const bars = sent.map(([from, to, first]) => {
      const style = this.viewer.axis.box(from, to);
      const title = `Sent from ${timeText(from)} to ${timeText(to)}. Follow ${first}`;
      const isWide = pixelsOf(style, this.pixels) > 70;
      const attributes = { style, title, tabindex: -1, onclick: () => this.viewer.follow(first) };
      return style && el("button.bar.harmed", attributes, el(`span.${isWide ? "inside" : "unseen"}`, {}, "sent here"));
    });
    return chartRow("harm", `${numberText(count)} ${kind}`, el("div.track", {}, bars));
  }

  draw() {
    const mostHarmRows = 3;
    const { recording, featured } = this.viewer;
    const harms = featured.filter(({ sent }) => sent.length > 0).slice(0, mostHarmRows);
    super.draw([
      this.storyRow(),
      harms.map((finding) => this.harmRow(finding)),
      recording.hosts.map((host, id) => this.lane(host, id)),
    ]);
  }
}
