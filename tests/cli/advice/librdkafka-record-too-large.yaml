about: librdkafka refuses a record above its own limit, which has another name than Java's.
topics: {scans: {}}
producers:
  scanner: {topic: scans, count: 2, size: 2MB, client: librdkafka}
expect: {dropped: 2}
