#include "broker/metadata/records.h"

#include <algorithm>

#include "protocol/codec_impl.h"
#include "protocol/records/record.h"

namespace klamm::broker {
namespace {

// A value is the record's place in MetadataRecord, in one byte, then its fields.
template <size_t Type = 0>
MetadataRecord decode_of_type(size_t type, protocol::Reader& reader) {
  if constexpr (Type == std::variant_size_v<MetadataRecord>) {
    protocol::throw_malformed("unknown type of metadata record");
  } else {
    if (type != Type) return decode_of_type<Type + 1>(type, reader);
    MetadataRecord record{std::in_place_index<Type>};
    protocol::detail::Decoder(reader, 0, true).read(std::get<Type>(record));
    return record;
  }
}

}  // namespace

Uuid PartitionState::directory_of(NodeId broker) const {
  const auto index = static_cast<size_t>(std::find(replicas.begin(), replicas.end(), broker) - replicas.begin());
  return index < directories.size() ? directories[index] : Uuid{};
}

bool BrokerRegistration::has_online_directory(const Uuid& directory) const {
  return directory.is_zero() || std::find(directories.begin(), directories.end(), directory) != directories.end();
}

void encode_metadata_record(sim::ByteBuffer& buffer, const MetadataRecord& record) {
  protocol::Writer writer{buffer};
  writer.int8(static_cast<int8_t>(record.index()));
  std::visit([&](const auto& alternative) { protocol::detail::Encoder(writer, 0, true).write(alternative); }, record);
}

void for_each_metadata_record(const sim::Bytes& batches, const std::function<void(Offset, MetadataRecord)>& visit) {
  for (const protocol::BatchView batch : protocol::Batches(batches)) {
    if (batch.is_control()) continue;
    for (const protocol::RecordView& record : protocol::Records(batch)) {
      const sim::ByteSpan value = sim::as_bytes(record.value.value());
      protocol::Reader reader{batches.slice(static_cast<size_t>(value.data() - batches.data()), value.size())};
      const auto type = reader.integer<uint8_t>();
      visit(record.offset, decode_of_type(type, reader));
    }
  }
}

}  // namespace klamm::broker
