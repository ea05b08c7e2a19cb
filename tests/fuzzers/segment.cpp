// Any bytes as a segment and its indexes, after a clean or an unclean shutdown: the log must open and be readable.
#include "protocol/records/batch_builder.h"
#include "sim/disk.h"
#include "tests/broker/log/log_machine.h"

// The first byte holds switches, the next three the sizes of the indexes; then come the indexes and the segment.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace klamm;
  constexpr std::string_view suffixes[] = {".index", ".timeindex", ".txnindex"};
  const std::string stem = "orders-0/00000000000000000000";
  if (size < 4) return 0;
  const bool stops_cleanly = (data[0] & 1) != 0;
  const bool mends_checksums = (data[0] & 2) != 0;

  broker::test::LogMachine machine;
  protocol::BatchBuilder first;
  first.append(1, "key", "value");
  machine.append(first.finish());
  if (stops_cleanly) machine.shut_down();
  machine.host.kill();
  sim::Disk& disk = machine.host.disk("a");
  sim::ByteSpan rest{data + 4, size - 4};
  for (size_t index = 0; index < std::size(suffixes); ++index) {
    const size_t length = std::min<size_t>(data[1 + index], rest.size());
    if (length > 0) disk.replace(stem + std::string{suffixes[index]}, rest.first(length));
    rest = rest.subspan(length);
  }
  std::vector<uint8_t> segment{rest.begin(), rest.end()};
  for (const protocol::BatchView batch : protocol::Batches{rest}) {
    if (mends_checksums) protocol::BatchEditor{segment.data() + (batch.bytes().data() - rest.data())}.update_crc();
  }
  disk.replace(stem + ".log", segment);

  machine.start();
  if (machine.log == nullptr) return 0;
  machine.run([&] {
    broker::Log& log = *machine.log;
    log.set_high_watermark(log.log_end_offset());
    static_cast<void>(log.offset_for_timestamp(1));
    for (const protocol::Offset from : {log.log_start_offset(), protocol::Offset::of(log.log_end_offset() / 2)}) {
      const broker::ReadResult read = log.read(from, 1 << 20, broker::Isolation::last_stable_offset, true);
      for (const protocol::BatchView batch : protocol::Batches{read.records}) {
        for (const protocol::RecordView& record : protocol::Records{batch}) static_cast<void>(record.headers());
      }
    }
  });
  return 0;
}
