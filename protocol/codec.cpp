#include "protocol/codec.h"

#include <string>

#include "protocol/codec_impl.h"

namespace klamm::protocol {

void throw_malformed(const char* why) { throw MalformedMessage(why); }

uint32_t Reader::long_varint(uint8_t first) {
  uint32_t value = first & 0x7fU;
  for (int shift = 7; shift <= 28; shift += 7) {
    const auto byte = integer<uint8_t>();
    value |= (byte & 0x7fU) << shift;
    if (byte < 0x80) return value;
  }
  throw_malformed("a varint is longer than five bytes");
}

void Reader::skip_tagged_fields(uint32_t count) {
  for (; count > 0; --count) {
    unsigned_varint();
    raw(unsigned_varint());
  }
}

namespace detail {

void Encoder::length(int64_t length, Width width) {
  if (flexible_) {
    writer_.unsigned_varint(static_cast<uint32_t>(length + 1));
  } else if (width == Width::int16) {
    writer_.int16(static_cast<int16_t>(length));
  } else {
    writer_.int32(static_cast<int32_t>(length));
  }
}

void Encoder::write(const std::string& text) {
  if (text.size() > INT16_MAX) throw_malformed("a string is longer than 32767 bytes");
  length(static_cast<int64_t>(text.size()), Width::int16);
  writer_.raw(text);
}

void Encoder::write(const sim::Bytes& bytes) {
  length(static_cast<int64_t>(bytes.size()), Width::int32);
  writer_.raw(bytes.span());
}

size_t Encoder::begin_tagged_field(uint32_t tag) {
  writer_.unsigned_varint(tag);
  writer_.int8(0);
  return writer_.buffer().size();
}

void Encoder::end_tagged_field(size_t start) {
  sim::ByteBuffer& buffer = writer_.buffer();
  const size_t size = buffer.size() - start;
  if (size < 0x80) {
    buffer.data()[start - 1] = static_cast<uint8_t>(size);
    return;
  }
  // The size needs more than the one byte that was left for it.
  const std::string content(sim::as_text(buffer.span().subspan(start)));
  buffer.resize(start - 1);
  writer_.unsigned_varint(static_cast<uint32_t>(size));
  writer_.raw(content);
}

int64_t Decoder::nullable_length(Width width) {
  int64_t length = 0;
  if (flexible_) {
    length = int64_t{reader_.unsigned_varint()} - 1;
  } else {
    length = width == Width::int16 ? reader_.int16() : reader_.int32();
  }
  if (length < 0) return length;
  // Every element takes a byte at least.
  if (static_cast<size_t>(length) > reader_.remaining()) throw_malformed("a length exceeds the message");
  if (width == Width::int16 && length > INT16_MAX) throw_malformed("a string is longer than 32767 bytes");
  return length;
}

size_t Decoder::length(Width width) {
  const int64_t length = nullable_length(width);
  if (length < 0) throw_malformed("null where a value is required");
  return length;
}

void Decoder::read_content(std::string& text, size_t size) { text.assign(reader_.raw(size)); }

void Decoder::read(sim::Bytes& bytes) {
  const int64_t size = nullable_length(Width::int32);
  if (size > 0) bytes = reader_.slice(size);
}

}  // namespace detail
}  // namespace klamm::protocol
