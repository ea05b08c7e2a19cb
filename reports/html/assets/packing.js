// Reads what reports/recording/packing.cpp writes.

async function unpacked(text) {
  const deflated = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

class Varints {
  constructor(bytes) {
    this.bytes = bytes;
    this.position = 0;
  }

  get done() {
    return this.position >= this.bytes.length;
  }

  // Without shifts, which would cut a time to 32 bits.
  next() {
    let value = 0;
    for (let weight = 1; ; weight *= 128) {
      const byte = this.bytes[this.position++];
      value += (byte & 127) * weight;
      if (!(byte & 128)) return value % 2 ? -(value + 1) / 2 : value / 2;
    }
  }

  // A row that was written as differences from the previous one.
  row(length, previous = []) {
    return Array.from({ length }, (_, index) => (previous[index] ?? 0) + this.next());
  }

  // Values that were written as differences from one another.
  column(length) {
    let value = 0;
    return Array.from({ length }, () => (value += this.next()));
  }

  rows(length) {
    const all = [];
    while (!this.done) all.push(this.row(length, all.at(-1)));
    return all;
  }
}
