// A run as reports/recording/ wrote it down. Frames and chunks are unpacked when they are first asked for.

const HOP_FIELDS = 7;

class Recording {
  constructor(json) {
    Object.assign(this, JSON.parse(json));
    this.producers = new Map(this.producers);
    this.chunks = new Map(Object.entries(this.chunks));
    this.cache = new Map();
  }

  remembered(key, make) {
    const mostRemembered = 64;
    if (!this.cache.has(key)) this.cache.set(key, make());
    const value = this.cache.get(key);
    if (this.cache.size > mostRemembered) this.cache.delete(this.cache.keys().next().value);
    return value;
  }

  async series({ name, width, buckets }) {
    const rows = new Varints(await unpacked(buckets)).rows(4);
    return { name, width, buckets: rows.map(([index, sum, peak, last]) => ({ at: index * width, sum, peak, last })) };
  }

  async frames(partition) {
    const reader = new Varints(await unpacked(partition.frames));
    const frames = [];
    for (let at = 0, values = []; !reader.done;) {
      at += reader.next();
      values = reader.row(reader.next(), values);
      if (at <= 0) frames.pop();
      frames.push(frameOf(Math.max(at, 0), values));
    }
    return frames;
  }

  // The name of the record there; null for a transaction's marker; undefined if the page had no room for it.
  async recordAt(partition, offset, epoch) {
    const key = `#${partition.id} ${Math.floor(offset / this.chunkSize)}`;
    if (!this.chunks.has(key)) return this.lacksChunks ? undefined : null;
    const names = await this.remembered(key, async () => {
      const rows = new Varints(await unpacked(this.chunks.get(key)[0])).rows(4);
      return new Map(rows.map(([at, by, producer, number]) => [`${at} ${by}`, `${this.names[producer]}-${number}`]));
    });
    return names.get(`${offset} ${epoch}`) ?? null;
  }

  // {producer, number}, or nothing if no record has that name.
  identify(name) {
    const [, producer, digits] = name.trim().match(/^(.+)-(\d+)$/s) ?? [];
    const number = Number(digits);
    return number >= 1 && number <= this.producers.get(producer) ? { producer, number } : undefined;
  }

  // {hops, key, value}, or nothing if the page had no room for it.
  async journey({ producer, number }) {
    const key = `${producer} ${Math.floor(number / this.chunkSize)}`;
    if (!this.chunks.has(key)) return undefined;
    const { hops, contents } = await this.remembered(key, () => this.readChunk(...this.chunks.get(key)));
    const [recordKey = "", value = ""] = contents[number % this.chunkSize]?.split("\t") ?? [];
    return { hops: hops.get(number) ?? [], key: recordKey, value };
  }

  async readChunk(rows, contents) {
    const reader = new Varints(await unpacked(rows));
    const [tick, count] = reader.row(2);
    const order = Array.from({ length: count }, () => reader.row(2));
    const totals = this.hops.map(() => 0);
    for (const [kind] of order) totals[kind]++;
    const columns = totals.map((total) => Array.from({ length: HOP_FIELDS }, () => reader.column(total).values()));
    const hops = new Map();
    let at = 0;
    for (const [kind, ticks] of order) {
      at += ticks * tick;
      const [number, host, peer, name, detail, copy, offset] = columns[kind].map((column) => column.next().value);
      if (!hops.has(number)) hops.set(number, []);
      hops.get(number).push({ kind: this.hops[kind], at, host, peer, name: this.names[name], detail, copy, offset });
    }
    for (const list of hops.values()) list.sort((first, second) => first.at - second.at);
    return { hops, contents: contents ? new TextDecoder().decode(await unpacked(contents)).split("\n") : [] };
  }
}

// In the order of Frames::describe.
function frameOf(at, values) {
  let position = 0;
  const take = () => values[position++];
  const list = (item) => Array.from({ length: take() }, item);
  const replica = () => ({
    host: take(),
    inSync: take() === 1,
    start: take(),
    localStart: take(),
    end: take(),
    highWatermark: take(),
    cleanedTo: take(),
    epochs: list(() => ({ at: take(), epoch: take() })),
  });
  return {
    at,
    leader: take(),
    epoch: take(),
    replicas: list(replica).sort((first, second) => first.host - second.host),
    groups: list(() => ({ group: take(), committed: take(), workedTo: take() })),
  };
}

// The leader epoch of a replica's record; -1 where compaction left a gap; undefined outside its log.
function epochAt(replica, offset) {
  if (offset < replica.start || offset >= replica.end) return undefined;
  return replica.epochs[indexAt(replica.epochs, offset)]?.epoch ?? -1;
}
