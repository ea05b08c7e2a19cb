#include "protocol/records/batch.h"

#include <isa-l/crc.h>

namespace klamm::protocol {

uint32_t crc32c(sim::ByteSpan bytes) {
  // ISA-L only reads the buffer, and leaves the final inversion to its caller.
  return ~crc32_iscsi(const_cast<uint8_t*>(bytes.data()), static_cast<int>(bytes.size()), UINT32_MAX);
}

void BatchEditor::set_max_timestamp(Timestamp timestamp, bool is_log_append_time) {
  store_big_endian(start_ + batch_layout::max_timestamp, timestamp);
  set_flag(batch_layout::log_append_time_flag, is_log_append_time);
  update_crc();
}

void BatchEditor::set_producer(ProducerId id, ProducerEpoch epoch, int32_t base_sequence, bool is_transactional) {
  store_big_endian(start_ + batch_layout::producer_id, id);
  store_big_endian(start_ + batch_layout::producer_epoch, epoch);
  store_big_endian(start_ + batch_layout::base_sequence, base_sequence);
  set_flag(batch_layout::transactional_flag, is_transactional);
  update_crc();
}

void BatchEditor::update_crc() { store_big_endian(start_ + batch_layout::crc, BatchView(start_).compute_crc()); }

void BatchEditor::set_flag(int16_t flag, bool value) {
  const int16_t attributes = BatchView(start_).attributes();
  store_big_endian(start_ + batch_layout::attributes,
                   static_cast<int16_t>(value ? attributes | flag : attributes & ~flag));
}

}  // namespace klamm::protocol
