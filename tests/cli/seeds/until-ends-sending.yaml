about: A producer that is always waiting for an answer must still stop at `until`.
producers:
  shop: {topic: orders, count: 100000, every: 10ms}
until: 3s
expect: {sent: 301, acked: 301}
