// Keys and values to bytes and back, in the forms of Kafka's own serializers. A null stays null without being asked.
//
//   producer.send(make_record("orders", StringSerializer{}, "alice", LongSerializer{}, 42));
//   int64_t amount = LongSerializer{}.deserialize("orders", *record.value);
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "clients/producer/record.h"

namespace klamm::clients {

// Derive from it for a format of your own. Both calls may throw ClientError, as Failure::serialization.
template <class Value>
class Serializer {
 public:
  virtual ~Serializer() = default;

  virtual std::string serialize(std::string_view topic, const Value& value) = 0;
  virtual Value deserialize(std::string_view topic, std::string_view bytes) = 0;
};

template <class Sequence>
class VerbatimSerializer final : public Serializer<Sequence> {
 public:
  std::string serialize(std::string_view /*topic*/, const Sequence& value) override {
    return {value.begin(), value.end()};
  }
  Sequence deserialize(std::string_view /*topic*/, std::string_view bytes) override {
    return Sequence(bytes.begin(), bytes.end());
  }
};

// Big-endian, of a fixed width.
template <class Number>
class NumberSerializer final : public Serializer<Number> {
 public:
  std::string serialize(std::string_view /*topic*/, const Number& value) override {
    std::string bytes(sizeof value, '\0');
    auto bits = std::bit_cast<Bits>(value);
    for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte, bits >>= 8) *byte = static_cast<char>(bits);
    return bytes;
  }
  Number deserialize(std::string_view /*topic*/, std::string_view bytes) override {
    if (bytes.size() != sizeof(Number)) {
      throw ClientError{Failure::serialization,
                        "expected " + std::to_string(sizeof(Number)) + " bytes, not " + std::to_string(bytes.size())};
    }
    Bits bits = 0;
    for (const char byte : bytes) bits = bits << 8 | static_cast<uint8_t>(byte);
    return std::bit_cast<Number>(bits);
  }

 private:
  using Bits = std::conditional_t<sizeof(Number) == 4, uint32_t, uint64_t>;
};

using StringSerializer = VerbatimSerializer<std::string>;
using BytesSerializer = VerbatimSerializer<std::vector<uint8_t>>;
using IntegerSerializer = NumberSerializer<int32_t>;
using LongSerializer = NumberSerializer<int64_t>;
using DoubleSerializer = NumberSerializer<double>;

template <class KeySerializer, class Key, class ValueSerializer, class Value>
ProducerRecord make_record(std::string_view topic, KeySerializer&& key_serializer, const Key& key,
                           ValueSerializer&& value_serializer, const Value& value) {
  ProducerRecord record{.topic = std::string{topic}};
  record.key = key_serializer.serialize(topic, key);
  record.value = value_serializer.serialize(topic, value);
  return record;
}

}  // namespace klamm::clients
