// Reading a coordinator's records back from its log.
#pragma once

#include <optional>
#include <string_view>

#include "protocol/codec.h"
#include "protocol/records/record.h"

namespace klamm::broker {

// The key of a record, if it is of this kind: one whose version lies from `first` to `Key::version`.
template <class Key>
std::optional<Key> read_key(const protocol::RecordView& record, int16_t first = Key::version) {
  if (!record.key) return std::nullopt;
  try {
    protocol::Reader reader{sim::Bytes::copy_of(*record.key)};
    const int16_t version = reader.int16();
    if (version < first || version > Key::version) return std::nullopt;
    return protocol::decode<Key>(reader, version);
  } catch (const protocol::MalformedMessage&) {
    return std::nullopt;
  }
}

// Nothing for a tombstone. A value that a disk has damaged counts as one.
template <class Value>
std::optional<Value> read_value(const protocol::RecordView& record) {
  if (!record.value) return std::nullopt;
  try {
    return protocol::decode_versioned<Value>(sim::Bytes::copy_of(*record.value));
  } catch (const protocol::MalformedMessage&) {
    return std::nullopt;
  }
}

}  // namespace klamm::broker
