// Producer state in Kafka's .snapshot format: a version, a checksum of the rest, and an array of entries.
#include "broker/log/producer_state.h"
#include "protocol/codec_impl.h"

namespace klamm::broker {
namespace {

constexpr int16_t snapshot_version = 1;
constexpr size_t crc_position = sizeof(int16_t);
constexpr size_t entries_position = crc_position + sizeof(uint32_t);

struct Snapshot {
  static constexpr int16_t first_flexible = protocol::never_flexible;

  struct Entry {
    ProducerId id = protocol::no_producer_id;
    ProducerEntry producer;

    static void fields(auto& wire, auto& m) {
      auto& last_batch = m.producer.batches[m.producer.newest];
      wire(m.id);
      wire(m.producer.epoch);
      wire(last_batch.last_sequence);
      wire(last_batch.last_offset);
      wire(last_batch.offset_delta);
      wire(m.producer.last_timestamp);
      wire(m.producer.coordinator_epoch);
      wire(m.producer.transaction_start);
    }
  };

  std::vector<Entry> entries;

  static void fields(auto& wire, auto& m) { wire(m.entries); }
};

}  // namespace

sim::Bytes ProducerState::snapshot() const {
  Snapshot snapshot;
  for (const auto& [id, producer] : producers_) snapshot.entries.push_back({id, producer});
  sim::ByteBuffer file;
  protocol::Writer writer(file);
  writer.int16(snapshot_version);
  writer.int32(0);
  protocol::encode(writer, snapshot, snapshot_version);
  protocol::store_big_endian(file.data() + crc_position, protocol::crc32c(file.span().subspan(entries_position)));
  return file.freeze();
}

bool ProducerState::restore(sim::ByteSpan snapshot) {
  if (snapshot.size() <= entries_position || protocol::load_big_endian<int16_t>(snapshot.data()) != snapshot_version) {
    return false;
  }
  const sim::ByteSpan entries = snapshot.subspan(entries_position);
  if (protocol::load_big_endian<uint32_t>(snapshot.data() + crc_position) != protocol::crc32c(entries)) return false;

  protocol::Reader reader(sim::Bytes::copy_of(entries));
  for (auto& [id, producer] : protocol::decode<Snapshot>(reader, snapshot_version).entries) {
    producer.batches[producer.newest].timestamp = producer.last_timestamp;
    if (producer.is_in_transaction()) open_.emplace(producer.transaction_start, id);
    producers_.emplace(id, producer);
  }
  update_first_unstable_offset();
  return true;
}

}  // namespace klamm::broker
