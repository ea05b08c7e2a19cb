name: buffer-full
x-chapter: Producing
about: >
  "The producer's buffer rides out a slow network."

  The application makes 500 KB a second, and the link carries 100. buffer.memory hides that for a moment. Then send()
  blocks, and after max.block.ms it fails.

  A bigger buffer only puts this off. The application must slow down, here by keeping at most 50 sends unanswered.
cluster: {brokers: 3}
topics:
  images: {partitions: 1, replicas: 3}
producers:
  uploader: {topic: images, count: 300, every: 20ms, size: 10KB, config: {buffer.memory: 1MiB, max.block.ms: 50ms}}
steps:
  - {at: 1s, slow: {host: uploader, bandwidth: 100KB}, for: 30s}
expect: {errors.BUFFER_EXHAUSTED: "> 50", dropped: "> 50", max_send_block: 50ms}
fix:
  producers: {uploader: {max_pending: 50}}
  expect: {acked: 300, failed: 0}
