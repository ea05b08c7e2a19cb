#include "protocol/records/compression.h"

#define ZLIB_CONST
#include <lz4frame.h>
#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <memory>

#include "protocol/endian.h"
#include "sim/defect.h"

namespace klamm::protocol {
namespace {

using sim::ByteBuffer;
using sim::ByteSpan;

// Lets `write` fill up to `bound` new bytes, and keeps as many as it says it used.
template <class Write>
void append_up_to(ByteBuffer& output, size_t bound, Write write) {
  const size_t start = output.size();
  const size_t used = write(output.extend(bound), bound);
  KLAMM_ASSERT(used <= bound);
  output.resize(start + used);
}

struct Progress {
  size_t consumed = 0;
  size_t produced = 0;
  bool finished = false;
  bool failed = false;
};

// Drives a streaming decoder. Memory follows what really comes out, never the size that a header claims.
template <class Step>
bool drain(ByteSpan input, ByteBuffer& output, Step step) {
  const size_t limit = output.size() + max_decompressed_size;
  const size_t chunk = std::clamp<size_t>(4 * input.size(), 1 << 10, 1 << 20);
  while (output.size() <= limit) {
    Progress progress;
    append_up_to(output, chunk, [&](uint8_t* at, size_t room) {
      progress = step(input, at, room);
      return progress.failed ? 0 : progress.produced;
    });
    if (progress.failed) return false;
    input = input.subspan(progress.consumed);
    if (progress.finished) return input.empty();
    if (progress.consumed == 0 && progress.produced == 0) return false;
  }
  return false;
}

constexpr int gzip_window_bits = MAX_WBITS + 16;
constexpr int zlib_default_memory_level = 8;

void compress_gzip(ByteSpan input, ByteBuffer& output) {
  z_stream stream{};
  const int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window_bits,
                                  zlib_default_memory_level, Z_DEFAULT_STRATEGY);
  KLAMM_ASSERT(status == Z_OK);
  append_up_to(output, deflateBound(&stream, input.size()), [&](uint8_t* at, size_t room) {
    stream.next_in = input.data();
    stream.avail_in = static_cast<uInt>(input.size());
    stream.next_out = at;
    stream.avail_out = static_cast<uInt>(room);
    deflate(&stream, Z_FINISH);
    return stream.total_out;
  });
  deflateEnd(&stream);
}

bool decompress_gzip(ByteSpan input, ByteBuffer& output) {
  z_stream stream{};
  if (inflateInit2(&stream, gzip_window_bits) != Z_OK) return false;
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
  return drain(input, output, [&](ByteSpan rest, uint8_t* at, size_t room) {
    stream.next_in = rest.data();
    stream.avail_in = static_cast<uInt>(rest.size());
    stream.next_out = at;
    stream.avail_out = static_cast<uInt>(room);
    const int status = inflate(&stream, Z_NO_FLUSH);
    return Progress{rest.size() - stream.avail_in, room - stream.avail_out, status == Z_STREAM_END,
                    status != Z_OK && status != Z_STREAM_END};
  });
}

// Java frames snappy as xerial's stream does: this header, then blocks that each start with their length.
constexpr std::array<uint8_t, 16> xerial_header{0x82, 'S', 'N', 'A', 'P', 'P', 'Y', 0, 0, 0, 0, 1, 0, 0, 0, 1};
constexpr size_t xerial_magic_size = 8;
constexpr size_t xerial_block_size = 32 << 10;

void compress_snappy(ByteSpan input, ByteBuffer& output) {
  output.append(xerial_header);
  while (!input.empty()) {
    const std::string_view block = sim::as_text(input.first(std::min(input.size(), xerial_block_size)));
    input = input.subspan(block.size());
    append_up_to(output, sizeof(int32_t) + snappy_max_compressed_length(block.size()), [&](uint8_t* at, size_t room) {
      size_t size = room - sizeof(int32_t);
      snappy_compress(block.data(), block.size(), reinterpret_cast<char*>(at + sizeof(int32_t)), &size);
      store_big_endian(at, static_cast<int32_t>(size));
      return sizeof(int32_t) + size;
    });
  }
}

bool decompress_snappy_block(std::string_view block, ByteBuffer& output, size_t limit) {
  size_t size = 0;
  if (snappy_validate_compressed_buffer(block.data(), block.size()) != SNAPPY_OK) return false;
  snappy_uncompressed_length(block.data(), block.size(), &size);
  if (output.size() + size > limit) return false;
  return snappy_uncompress(block.data(), block.size(), reinterpret_cast<char*>(output.extend(size)), &size) ==
         SNAPPY_OK;
}

bool decompress_snappy(ByteSpan input, ByteBuffer& output) {
  const size_t limit = output.size() + max_decompressed_size;
  const bool is_framed = input.size() >= xerial_header.size() &&
                         std::equal(input.data(), input.data() + xerial_magic_size, xerial_header.data());
  // librdkafka sends one bare block.
  if (!is_framed) return decompress_snappy_block(sim::as_text(input), output, limit);

  for (input = input.subspan(xerial_header.size()); input.size() >= sizeof(int32_t);) {
    const size_t size = load_big_endian<uint32_t>(input.data());
    input = input.subspan(sizeof(int32_t));
    if (size > input.size() || !decompress_snappy_block(sim::as_text(input.first(size)), output, limit)) return false;
    input = input.subspan(size);
  }
  return input.empty();
}

void compress_lz4(ByteSpan input, ByteBuffer& output) {
  LZ4F_preferences_t preferences{};
  preferences.frameInfo.blockSizeID = LZ4F_max64KB;
  preferences.frameInfo.blockMode = LZ4F_blockIndependent;  // Java reads no other kind
  append_up_to(output, LZ4F_compressFrameBound(input.size(), &preferences), [&](uint8_t* at, size_t room) {
    return LZ4F_compressFrame(at, room, input.data(), input.size(), &preferences);
  });
}

bool decompress_lz4(ByteSpan input, ByteBuffer& output) {
  LZ4F_dctx* context = nullptr;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION))) return false;
  const std::unique_ptr<LZ4F_dctx, LZ4F_errorCode_t (*)(LZ4F_dctx*)> closer(context, LZ4F_freeDecompressionContext);
  return drain(input, output, [&](ByteSpan rest, uint8_t* at, size_t room) {
    size_t consumed = rest.size();
    const size_t status = LZ4F_decompress(context, at, &room, rest.data(), &consumed, nullptr);
    return Progress{consumed, room, status == 0, LZ4F_isError(status) != 0};
  });
}

void compress_zstd(ByteSpan input, ByteBuffer& output) {
  append_up_to(output, ZSTD_compressBound(input.size()), [&](uint8_t* at, size_t room) {
    return ZSTD_compress(at, room, input.data(), input.size(), ZSTD_CLEVEL_DEFAULT);
  });
}

bool decompress_zstd(ByteSpan input, ByteBuffer& output) {
  const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  return drain(input, output, [&](ByteSpan rest, uint8_t* at, size_t room) {
    ZSTD_inBuffer from{rest.data(), rest.size(), 0};
    ZSTD_outBuffer to{at, room, 0};
    const size_t status = ZSTD_decompressStream(context.get(), &to, &from);
    // One frame may follow another.
    return Progress{from.pos, to.pos, status == 0 && from.pos == from.size, ZSTD_isError(status) != 0};
  });
}

}  // namespace

std::optional<Compression> find_compression(std::string_view name) {
  if (name == "none" || name == "uncompressed") return Compression::none;
  if (name == "gzip") return Compression::gzip;
  if (name == "snappy") return Compression::snappy;
  if (name == "lz4") return Compression::lz4;
  if (name == "zstd") return Compression::zstd;
  return std::nullopt;
}

void compress(Compression codec, ByteSpan input, ByteBuffer& output) {
  switch (codec) {
    case Compression::none: return output.append(input);
    case Compression::gzip: return compress_gzip(input, output);
    case Compression::snappy: return compress_snappy(input, output);
    case Compression::lz4: return compress_lz4(input, output);
    case Compression::zstd: return compress_zstd(input, output);
  }
}

bool decompress(Compression codec, ByteSpan input, ByteBuffer& output) {
  switch (codec) {
    case Compression::none: output.append(input); return true;
    case Compression::gzip: return decompress_gzip(input, output);
    case Compression::snappy: return decompress_snappy(input, output);
    case Compression::lz4: return decompress_lz4(input, output);
    case Compression::zstd: return decompress_zstd(input, output);
  }
  return false;
}

}  // namespace klamm::protocol
