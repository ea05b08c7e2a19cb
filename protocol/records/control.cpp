#include "protocol/records/control.h"

#include <array>

namespace klamm::protocol {
namespace {

// Key and value both start with a version, which is 0.
constexpr size_t version_size = sizeof(int16_t);
constexpr size_t key_size = version_size + sizeof(int16_t);
constexpr size_t marker_value_size = version_size + sizeof(int32_t);

}  // namespace

sim::Bytes make_control_batch(BatchOptions options, Timestamp timestamp, ControlType type, std::string_view value) {
  std::array<uint8_t, key_size> key{};
  store_big_endian(key.data() + version_size, static_cast<int16_t>(type));
  options.is_control = true;
  BatchBuilder builder(options);
  builder.append(timestamp, sim::as_text(key), value);
  return builder.finish();
}

sim::Bytes make_marker_batch(ProducerId id, ProducerEpoch epoch, TransactionMarker marker, Timestamp timestamp) {
  std::array<uint8_t, marker_value_size> value{};
  store_big_endian(value.data() + version_size, marker.coordinator_epoch);
  return make_control_batch({.producer_id = id, .producer_epoch = epoch, .is_transactional = true}, timestamp,
                            marker.is_commit ? ControlType::commit : ControlType::abort, sim::as_text(value));
}

std::optional<TransactionMarker> read_marker(BatchView batch) {
  if (!batch.is_control()) return std::nullopt;
  Records records(batch);
  const RecordView* record = records.next();
  if (!record || !record->key || record->key->size() < key_size) return std::nullopt;
  if (!record->value || record->value->size() < marker_value_size) return std::nullopt;

  const auto type = ControlType{load_big_endian<int16_t>(sim::as_bytes(*record->key).data() + version_size)};
  if (type != ControlType::abort && type != ControlType::commit) return std::nullopt;
  return TransactionMarker{type == ControlType::commit,
                           load_big_endian<LeaderEpoch>(sim::as_bytes(*record->value).data() + version_size)};
}

}  // namespace klamm::protocol
