about: A power cut takes the marker of a committed transaction.
kafka: "2.8"
topics: {orders: {assignment: [[1]]}}
producers:
  shop: {topic: orders, count: 100, every: 50ms, on_error: resend, transaction: {size: 10}}
steps: [{at: 2200ms, power_off: broker-1, for: 10s}]
