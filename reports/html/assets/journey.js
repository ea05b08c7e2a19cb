// One record from its send to its fate, as a sequence diagram. The lists follow the enumerations that Hop::Kind names.

const HANDLINGS = [
  ["finishes it", "good"],
  ["knows it already, and does no work"],
  ["makes a dead letter of it", "notable"],
  ["gives up on it, and goes on", "bad"],
  ["fails on it", "bad"],
  ["cannot deserialise it", "bad"],
];
const JUMPS = [
  "starts beyond it, at the committed offset",
  "has no committed offset, and starts beyond it",
  "is out of range, and starts again beyond it",
  "sees a truncation, and moves beyond it",
  "seeks beyond it",
];
const OUTCOMES = [
  ["is told that the transaction is committed", "good"],
  ["is told that the transaction is aborted", "notable"],
  ["cannot tell how the transaction ended", "notable"],
];
const REMOVALS = [
  "retention.ms deletes it",
  "retention.bytes deletes it",
  "deletes it on request",
  "deletes it, as its leader has",
  "gives it up, as tiered storage is turned off",
];
const FATES = [
  "is not in the leader's final log",
  "is above the high watermark",
  "is in a partition with no leader",
  "is in the final log",
  "was deleted by retention",
  "was deleted on request",
  "was compacted away",
];
const MARKER_COMMITTED = 2;

// [text, mood] for a hop. `place` says where its copy lies, and `again` whether its host has had such a hop before.
function hopWords({ kind, name, detail, peer }, place, again, copies) {
  const words = {
    sent: () => [detail ? `sends its output to ${name}` : `calls send()${again ? " again" : ` for ${name}`}`],
    blocked: () => [`send() returns after ${timeText(detail * MILLISECOND)}`, "notable"],
    transmitted: () =>
      copies.some(({ host }) => host === peer)
        ? [`Produce to ${name}`]
        : [`Produce to ${name}, never stored`, "notable"],
    retried: () => [`will retry, after ${name}`, "notable"],
    appended: () => [`appends it at ${place}, epoch ${detail}`],
    replicated: () => [peer >= 0 ? `replicates ${place}` : `fetches ${place}`],
    committed: () => [`the high watermark passes ${place}`],
    acked: () => [detail ? "acknowledged" : "counts it as written, with acks=0", "good"],
    failed: () => [`gives up: ${name}`, "bad"],
    failure_seen: () => ["the application learns of a failure", "notable"],
    told: () => OUTCOMES[detail],
    marked: () => (detail === MARKER_COMMITTED ? ["writes a commit marker"] : ["writes an abort marker", "notable"]),
    truncated: () => [detail ? `comes back without ${place}` : `truncates ${place}`, "bad"],
    removed: () => [REMOVALS[detail], "notable"],
    handed: () => [`poll() returns ${place}${again ? " again" : ""}`, again ? "notable" : ""],
    handled: () => HANDLINGS[detail],
    offset_committed: () => [`${name} ${detail ? "stores" : "commits"} an offset beyond ${place}`],
    passed_over: () => [JUMPS[detail], "notable"],
  };
  return words[kind]?.();
}

class Journey {
  constructor(viewer) {
    this.viewer = viewer;
    this.input = el("input", { "aria-label": "Record", size: 14, spellcheck: false, autocomplete: "off" });
    this.fate = el("div.fate", { "aria-live": "polite" });
    this.diagram = el("div.scroll", { tabindex: 0, role: "group", "aria-label": "Sequence diagram" });
  }

  card() {
    const move = (by, label, sign) => {
      const onclick = () => {
        const { producer, number } = this.viewer.recording.identify(this.viewer.record);
        this.viewer.follow(`${producer}-${clamp(number + by, 1, this.viewer.recording.producers.get(producer))}`);
      };
      return el("button", { type: "button", "aria-label": label, title: label, onclick }, sign);
    };
    const onsubmit = (event) => {
      event.preventDefault();
      this.viewer.follow(this.input.value);
    };
    const buttons = [el("button", {}, "Follow"), move(-1, "Previous record", "‹"), move(1, "Next record", "›")];
    const header = el("header", {}, el("h2", {}, "Journey of"), el("form", { onsubmit }, this.input, buttons));
    return (this.element = el("section.card.journey", {}, header, this.fate, this.diagram));
  }

  say(text) {
    fill(this.fate, el("p.note", {}, text));
    fill(this.diagram);
  }

  refuse(name) {
    const ranges = [...this.viewer.recording.producers]
      .slice(0, 8)
      .map(([producer, last]) => `${producer}-1 to ${producer}-${last}`);
    this.say(`No record is named “${name}”. There are ${ranges.join(", ")}.`);
  }

  draw(name, journey) {
    this.input.value = name;
    if (!journey) return this.say("This page had no room for that record's journey.");
    const copies = journey.hops.filter(({ kind }) => kind === "appended");
    const isSpread = new Set(copies.map((copy) => copy.name)).size > 1;
    const placeOf = (hop, withPartition = isSpread) => {
      const copy = copies.find((one) => one.copy === hop.copy);
      return copy && `offset ${copy.offset}${withPartition ? ` of ${copy.name}` : ""}`;
    };
    this.drawFate(name, journey, placeOf);
    const seen = new Set();
    const steps = journey.hops.flatMap((hop) => {
      const key = `${hop.kind} ${hop.host} ${hop.copy}`;
      const [text, mood = ""] = hopWords(hop, placeOf(hop), seen.has(key), copies) ?? [];
      seen.add(key);
      const [from, to] =
        hop.peer < 0 ? [hop.host] : hop.kind === "transmitted" ? [hop.host, hop.peer] : [hop.peer, hop.host];
      return text ? [{ at: hop.at, from, to, text, mood }] : [];
    });
    const isHarmed = journey.hops.some(({ kind }) => kind === "harmed");
    this.drawDiagram(this.withStory(steps, isHarmed), 60);
  }

  drawFate(name, { hops, key, value }, placeOf) {
    const { findings } = this.viewer.recording;
    const harms = hops
      .filter(({ kind }) => kind === "harmed")
      .map(({ detail }) => findings[detail])
      .concat(findings.filter(({ calls }) => calls?.includes(name.trim())));
    const badge = (mood, sign, text) => el(`span.badge.${mood}`, {}, el("i", { "aria-hidden": true }, sign), text);
    const badges = [...new Set(harms.map(({ kind }) => kind))].map((kind) => badge("bad", "✕", kind));
    const fates = hops
      .filter(({ kind }) => kind === "fate")
      .map((hop) => `The copy at ${placeOf(hop, true)} ${FATES[hop.detail]}. `);
    const content = (label, text) =>
      text.startsWith("=") && el("span.content", {}, label, el("code", {}, text.slice(1) || '""'));
    const [{ headline, count, cause } = {}] = harms;
    const mostFates = 4;
    fill(
      this.fate,
      el(
        "p",
        {},
        badges.length > 0 ? badges : badge("good", "✓", "no harm found"),
        fates.slice(-mostFates),
        fates.length === 0 && "No broker stored it. ",
      ),
      el("p", {}, content("Key ", key), content("Value ", value), value === "-" && "A tombstone"),
      cause && el("p.note", {}, `${headline}${count > 1 ? ". For one of them" : ""}: ${cause}.`),
    );
  }

  // Adds the faults and harms of the story that fall within the journey. A harmed record also gets the one before, and
  // the next two unless its own last step shows the harm.
  withStory(steps, isHarmed) {
    if (steps.length === 0) return steps;
    const lines = this.viewer.recording.story.filter(({ weight }) => weight >= WEIGHTS.indexOf("harm"));
    const first = indexAt(lines, steps[0].at - 1) + (isHarmed ? 0 : 1);
    const end = indexAt(lines, steps.at(-1).at) + (isHarmed && steps.at(-1).mood !== "bad" ? 3 : 1);
    return [...lines.slice(Math.max(first, 0), end), ...steps].sort((one, other) => one.at - other.at);
  }

  drawDiagram(steps, most) {
    const { hosts } = this.viewer.recording;
    const cast = [...new Set(steps.flatMap(({ from, to }) => [from, to]).filter((host) => host >= 0))];
    const brokers = cast.filter((host) => hosts[host].broker).sort((first, second) => first - second);
    const columns = [...new Set([...cast.slice(0, 1), ...brokers, ...cast])];
    const shapeOf = ({ from, to, text, mood }) => {
      const [left, right] = [from, to ?? from].map((host) => columns.indexOf(host));
      if (from === undefined) return el("div.aside", {}, text);
      const who = el("span.unseen", {}, hosts[from].name, to !== undefined && ` to ${hosts[to].name}`, ": ");
      if (left === right)
        return el(`div.act.${mood}`, { style: { gridColumn: `${2 * left + 2} / span 2` } }, who, text);
      const style = { gridColumn: `${2 * Math.min(left, right) + 3} / ${2 * Math.max(left, right) + 3}` };
      return el(`div.arrow.${mood}.${right < left ? "back" : ""}`, { style }, who, el("span", {}, text));
    };
    const rows = steps.map((step) => {
      const time = el(
        "button.time",
        { title: "Move the slider here", onclick: () => this.viewer.goTo(step.at) },
        timeText(step.at, 4),
      );
      return el("li", {}, time, shapeOf(step));
    });
    if (rows.length > most) {
      const more = el(
        "button.aside",
        { onclick: () => this.drawDiagram(steps, Infinity) },
        `Show ${rows.length - most} more steps`,
      );
      rows.splice(most / 2, rows.length - most, el("li", {}, more));
    }
    const heads = columns.map((host, index) =>
      el("b", { style: { gridColumn: `${2 * index + 2} / span 2` } }, hosts[host].name),
    );
    const diagram = el("div.sequence", {}, el("div.cast", { "aria-hidden": true }, heads), el("ol", {}, rows));
    diagram.style.setProperty("--hosts", columns.length);
    fill(this.diagram, diagram);
  }
}
