// The codecs of a record batch, framed as Kafka's Java client frames them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "sim/bytes.h"

namespace klamm::protocol {

enum class Compression : uint8_t { none, gzip, snappy, lz4, zstd };

// By the names of `compression.type`; "uncompressed" is none too.
std::optional<Compression> find_compression(std::string_view name);

// Both append to `output`.
void compress(Compression codec, sim::ByteSpan input, sim::ByteBuffer& output);

// False if the input is damaged, or grows beyond max_decompressed_size.
[[nodiscard]] bool decompress(Compression codec, sim::ByteSpan input, sim::ByteBuffer& output);

inline constexpr size_t max_decompressed_size = size_t{256} << 20;

}  // namespace klamm::protocol
