// The definitions of encode and decode. Include this in one source file, and name each struct there:
//
//   KLAMM_INSTANTIATE_CODEC(klamm::broker::OffsetCommitValue);  // at global scope
//
// The struct has `fields` (protocol/message.h), and `api` or `first_flexible`. Members may be integers, bools, enums,
// doubles, offsets, epochs, ids, Uuid, std::string, sim::Bytes, such structs, vectors of these, and optional strings,
// vectors and structs.
#pragma once

#include <bit>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "protocol/codec.h"
#include "protocol/message.h"

namespace klamm::protocol {
namespace detail {

// Of a length, before flexible versions made them all varints.
enum class Width { int16, int32 };

template <class Sequence>
inline constexpr Width width_of = std::is_same_v<Sequence, std::string> ? Width::int16 : Width::int32;

template <class T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;

// The integer that carries a scalar.
template <size_t Size>
using Carrier =
    std::conditional_t<Size == 1, uint8_t,
                       std::conditional_t<Size == 2, uint16_t, std::conditional_t<Size == 4, uint32_t, uint64_t>>>;

struct AnyWire {
  void operator()(auto&&...) const {}
};

template <class Struct>
concept HasFields = requires(AnyWire& wire, Struct& value) { Struct::fields(wire, value); };

template <class Struct>
concept HasTaggedFields = requires(AnyWire& wire, Struct& value) { Struct::tagged_fields(wire, value); };

inline bool carries(Versions versions, int16_t version) {
  return versions.first <= version && version <= versions.last;
}

template <class T>
bool holds_default(const T& value, const T& fallback) {
  return value == fallback;
}
template <class T>
bool holds_default(const std::vector<T>& value, const std::vector<T>& /*fallback*/) {
  return value.empty();
}
template <class T>
bool holds_default(const std::optional<T>& value, const std::optional<T>& /*fallback*/) {
  return !value;
}

class Encoder {
 public:
  Encoder(Writer& writer, int16_t version, bool flexible) : writer_(writer), version_(version), flexible_(flexible) {}

  template <class T>
  [[gnu::always_inline]] void operator()(const T& member, Versions versions = always) {
    if (carries(versions, version_)) write(member);
  }
  template <class T>
  void operator()(const std::optional<T>& member, Versions versions, NullSince nullable) {
    if (!carries(versions, version_)) return;
    if (member || version_ >= nullable.version) {
      write(member);
    } else {
      length(0, width_of<T>);
    }
  }

  template <Scalar T>
  [[gnu::always_inline]] void write(const T& value) {
    writer_.integer(static_cast<Carrier<sizeof(T)>>(value));
  }
  template <AnyDistinct T>
  [[gnu::always_inline]] void write(const T& number) {
    writer_.integer(number.value());
  }
  template <class T>
  void write(const T& value) {
    T::fields(*this, value);
    if (flexible_) write_tagged_fields(value);
  }
  void write(const Uuid& id) {
    writer_.integer(id.high);
    writer_.integer(id.low);
  }
  void write(const double& number) { writer_.integer(std::bit_cast<uint64_t>(number)); }
  void write(const std::string& text);
  void write(const sim::Bytes& bytes);
  template <class T>
  void write(const std::vector<T>& elements) {
    length(static_cast<int64_t>(elements.size()), Width::int32);
    for (const T& element : elements) write(element);
  }
  template <class T>
  void write(const std::optional<T>& value) {
    if constexpr (HasFields<T>) {
      writer_.int8(value ? 1 : -1);
      if (value) write(*value);
    } else if (value) {
      write(*value);
    } else {
      length(-1, width_of<T>);
    }
  }

 private:
  struct TagWriter {
    Encoder& encoder;
    uint8_t count = 0;

    template <class T>
    void operator()(uint32_t tag, const T& member, Versions versions, const std::type_identity_t<T>& fallback = T{}) {
      if (!carries(versions, encoder.version_) || holds_default(member, fallback)) return;
      ++count;
      const size_t start = encoder.begin_tagged_field(tag);
      encoder.write(member);
      encoder.end_tagged_field(start);
    }
  };

  template <class Struct>
  void write_tagged_fields(const Struct& value) {
    writer_.int8(0);
    if constexpr (HasTaggedFields<Struct>) {
      // No struct has 128 tags, so their count fits the byte just written.
      const size_t count_position = writer_.buffer().size() - 1;
      TagWriter tags{*this};
      Struct::tagged_fields(tags, value);
      writer_.buffer().data()[count_position] = tags.count;
    }
  }

  void length(int64_t length, Width width);
  size_t begin_tagged_field(uint32_t tag);
  void end_tagged_field(size_t start);

  Writer& writer_;
  int16_t version_;
  bool flexible_;
};

class Decoder {
 public:
  Decoder(Reader& reader, int16_t version, bool flexible) : reader_(reader), version_(version), flexible_(flexible) {}

  template <class T>
  [[gnu::always_inline]] void operator()(T& member, Versions versions = always) {
    if (carries(versions, version_)) read(member);
  }
  template <class T>
  void operator()(std::optional<T>& member, Versions versions, NullSince nullable) {
    if (!carries(versions, version_)) return;
    read(member);
    if (!member && version_ < nullable.version) throw_malformed("null in a version that does not allow it");
  }

  template <Scalar T>
  [[gnu::always_inline]] void read(T& value) {
    value = static_cast<T>(reader_.integer<Carrier<sizeof(T)>>());
  }
  template <AnyDistinct T>
  [[gnu::always_inline]] void read(T& number) {
    number = T::of(reader_.integer<typename T::Integer>());
  }
  template <class T>
  void read(T& value) {
    T::fields(*this, value);
    if (flexible_) read_tagged_fields(value);
  }
  void read(Uuid& id) {
    id.high = reader_.integer<uint64_t>();
    id.low = reader_.integer<uint64_t>();
  }
  void read(double& number) { number = std::bit_cast<double>(reader_.integer<uint64_t>()); }
  void read(std::string& text) { read_content(text, length(Width::int16)); }
  void read(sim::Bytes& bytes);
  template <class T>
  void read(std::vector<T>& elements) {
    read_content(elements, length(Width::int32));
  }
  template <class T>
  void read(std::optional<T>& value) {
    value.reset();
    if constexpr (HasFields<T>) {
      if (reader_.int8() >= 0) read(value.emplace(T{}));
    } else if (const int64_t size = nullable_length(width_of<T>); size >= 0) {
      read_content(value.emplace(), size);
    }
  }

 private:
  struct TagReader {
    Decoder& decoder;
    uint32_t wanted;
    bool known = false;

    template <class T>
    void operator()(uint32_t tag, T& member, Versions versions, const std::type_identity_t<T>& /*fallback*/ = T{}) {
      if (tag != wanted || !carries(versions, decoder.version_)) return;
      known = true;
      decoder.read(member);
    }
  };

  template <class Struct>
  void read_tagged_fields(Struct& value) {
    if constexpr (HasTaggedFields<Struct>) {
      for (uint32_t count = reader_.unsigned_varint(); count > 0; --count) {
        TagReader tags{*this, reader_.unsigned_varint()};
        const size_t size = reader_.unsigned_varint();
        const size_t before = reader_.remaining();
        Struct::tagged_fields(tags, value);
        if (!tags.known) reader_.raw(size);
        if (before - reader_.remaining() != size) throw_malformed("a tagged field has the wrong size");
      }
    } else {
      reader_.skip_tagged_fields();
    }
  }

  void read_content(std::string& text, size_t size);
  template <class T>
  void read_content(std::vector<T>& elements, size_t count) {
    // The count is only a claim: beyond a few, elements get memory as their bytes turn out to be there.
    constexpr size_t trusted_count = 64;
    elements.clear();
    if (count == 0) return;
    elements.reserve(count < trusted_count ? count : trusted_count);
    for (; count > 0; --count) read(elements.emplace_back());
  }

  // Negative for null. An optional would be returned through memory, and stall every read.
  int64_t nullable_length(Width width);
  size_t length(Width width);

  Reader& reader_;
  int16_t version_;
  bool flexible_;
};

template <class Message>
bool is_flexible(int16_t version) {
  if constexpr (requires { Message::api; }) {
    return version >= api_info(Message::api).first_flexible;
  } else {
    return version >= Message::first_flexible;
  }
}

}  // namespace detail

template <class Message>
void encode(Writer& writer, const Message& message, int16_t version) {
  detail::Encoder(writer, version, detail::is_flexible<Message>(version)).write(message);
}

template <class Message>
Message decode(Reader& reader, int16_t version) {
  Message message;
  detail::Decoder(reader, version, detail::is_flexible<Message>(version)).read(message);
  return message;
}

}  // namespace klamm::protocol

#define KLAMM_INSTANTIATE_CODEC(Message)                                                             \
  template void klamm::protocol::encode<Message>(klamm::protocol::Writer&, const Message&, int16_t); \
  template auto klamm::protocol::decode<Message>(klamm::protocol::Reader&, int16_t) -> Message

#define KLAMM_INSTANTIATE_API(Name)                        \
  KLAMM_INSTANTIATE_CODEC(klamm::protocol::Name##Request); \
  KLAMM_INSTANTIATE_CODEC(klamm::protocol::Name##Response)
