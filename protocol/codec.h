// What brokers, clients and the checker share: Kafka's messages/, records/, rpc/ over simulated sockets, the settings/
// of each release, and the events/ that they publish. This header is the wire encoding: primitives through Writer and
// Reader, whole messages through encode and decode.
//
//   sim::ByteBuffer buffer;
//   Writer writer(buffer);
//   encode(writer, HeartbeatRequest{.group_id = "billing", .generation_id = 3}, version);
//   Reader reader(buffer.freeze());
//   const auto request = decode<HeartbeatRequest>(reader, version);
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "protocol/endian.h"
#include "sim/bytes.h"

namespace klamm::protocol {

// The bytes are not what they claim to be. A server answers by closing the connection.
class MalformedMessage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] void throw_malformed(const char* why);

// Appends to a buffer.
class Writer {
 public:
  explicit Writer(sim::ByteBuffer& buffer) : buffer_(buffer) {}

  template <class Integer>
  [[gnu::always_inline]] void integer(Integer value) {
    store_big_endian(buffer_.extend(sizeof value), value);
  }
  void int8(int8_t value) { integer(value); }
  void int16(int16_t value) { integer(value); }
  void int32(int32_t value) { integer(value); }
  void int64(int64_t value) { integer(value); }

  void unsigned_varint(uint32_t value) {
    for (; value >= 0x80; value >>= 7) integer(static_cast<uint8_t>(value | 0x80));
    integer(static_cast<uint8_t>(value));
  }
  void raw(sim::ByteSpan bytes) { buffer_.append(bytes); }
  void raw(std::string_view text) { raw(sim::as_bytes(text)); }

  // A frame is its length in four bytes, then its content. Pass what begin_frame returns to end_frame.
  size_t begin_frame() {
    int32(0);
    return buffer_.size();
  }
  void end_frame(size_t start) {
    store_big_endian(buffer_.data() + start - sizeof(int32_t), static_cast<int32_t>(buffer_.size() - start));
  }

  sim::ByteBuffer& buffer() { return buffer_; }

 private:
  sim::ByteBuffer& buffer_;
};

// Reads from the front. Every call throws MalformedMessage sooner than read past the end.
class Reader {
 public:
  explicit Reader(sim::Bytes bytes) : bytes_(std::move(bytes)), next_(bytes_.data()), end_(next_ + bytes_.size()) {}

  size_t remaining() const { return static_cast<size_t>(end_ - next_); }

  template <class Integer>
  [[gnu::always_inline]] Integer integer() {
    return load_big_endian<Integer>(advance(sizeof(Integer)));
  }
  int8_t int8() { return integer<int8_t>(); }
  int16_t int16() { return integer<int16_t>(); }
  int32_t int32() { return integer<int32_t>(); }
  int64_t int64() { return integer<int64_t>(); }

  [[gnu::always_inline]] uint32_t unsigned_varint() {
    const auto first = integer<uint8_t>();
    return first < 0x80 ? first : long_varint(first);
  }

  // Valid while the bytes are.
  std::string_view raw(size_t size) { return sim::as_text({advance(size), size}); }

  // Shares the bytes.
  sim::Bytes slice(size_t size) { return bytes_.slice(static_cast<size_t>(advance(size) - bytes_.data()), size); }
  sim::Bytes rest() { return slice(remaining()); }

  void skip_tagged_fields() {
    if (const uint32_t count = unsigned_varint(); count > 0) skip_tagged_fields(count);
  }

 private:
  [[gnu::always_inline]] const uint8_t* advance(size_t size) {
    if (size > remaining()) throw_malformed("the message ends early");
    const uint8_t* start = next_;
    next_ += size;
    return start;
  }
  uint32_t long_varint(uint8_t first);
  void skip_tagged_fields(uint32_t count);

  sim::Bytes bytes_;
  const uint8_t* next_;
  const uint8_t* end_;
};

// Defined for everything in protocol/messages. For a struct of your own, see protocol/codec_impl.h.
// Members that the version lacks are left out when writing, and keep their defaults when reading.
template <class Message>
void encode(Writer& writer, const Message& message, int16_t version);

template <class Message>
Message decode(Reader& reader, int16_t version);

// The form of a message that is stored, or nested in another's bytes: its version in two bytes, then the message.
template <class Message>
sim::Bytes encode_versioned(const Message& message, int16_t version) {
  sim::ByteBuffer buffer;
  Writer writer(buffer);
  writer.int16(version);
  encode(writer, message, version);
  return buffer.freeze();
}

// Newer versions only add members at the end, so one that is unknown reads as `Message::max_version`.
template <class Message>
Message decode_versioned(sim::Bytes bytes) {
  Reader reader(std::move(bytes));
  const int16_t version = reader.int16();
  if (version < 0) throw_malformed("negative version");
  return decode<Message>(reader, version < Message::max_version ? version : int16_t{Message::max_version});
}

}  // namespace klamm::protocol
