// Bytes that cross the network without being copied: build them in a ByteBuffer, share them as Bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

namespace klamm::sim {

using ByteSpan = std::span<const uint8_t>;

inline ByteSpan as_bytes(std::string_view text) { return {reinterpret_cast<const uint8_t*>(text.data()), text.size()}; }
inline std::string_view as_text(ByteSpan bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

// The head of an allocation; the bytes follow it. One thread runs a world, so the count is not atomic.
struct ByteBlock {
  size_t references;

  uint8_t* bytes() { return reinterpret_cast<uint8_t*>(this + 1); }
  static void destroy(ByteBlock* block);
};

// An immutable, shared slice. Copies and sub-slices cost a counter.
class Bytes {
 public:
  Bytes() = default;
  Bytes(const Bytes& other) : block_(other.block_), span_(other.span_) {
    if (block_) ++block_->references;
  }
  Bytes(Bytes&& other) noexcept : block_(std::exchange(other.block_, nullptr)), span_(std::exchange(other.span_, {})) {}
  Bytes& operator=(Bytes other) noexcept {
    std::swap(block_, other.block_);
    span_ = other.span_;
    return *this;
  }
  ~Bytes() {
    if (block_ && --block_->references == 0) ByteBlock::destroy(block_);
  }

  static Bytes copy_of(ByteSpan bytes);
  static Bytes copy_of(std::string_view text) { return copy_of(as_bytes(text)); }

  const uint8_t* data() const { return span_.data(); }
  size_t size() const { return span_.size(); }
  bool empty() const { return span_.empty(); }
  ByteSpan span() const { return span_; }
  std::string_view text() const { return as_text(span_); }

  // The range must lie within this slice.
  Bytes slice(size_t offset, size_t length) const& { return Bytes{*this}.slice(offset, length); }
  Bytes slice(size_t offset, size_t length) && {
    span_ = span_.subspan(offset, length);
    return std::move(*this);
  }

  friend bool operator==(const Bytes& left, const Bytes& right) { return left.text() == right.text(); }

 private:
  friend class ByteBuffer;

  ByteBlock* block_ = nullptr;
  ByteSpan span_;
};

// A growing buffer that leaves new space uninitialised.
class ByteBuffer {
 public:
  ByteBuffer() = default;
  explicit ByteBuffer(size_t capacity) { reserve(capacity); }
  ByteBuffer(ByteBuffer&& other) noexcept { swap(other); }
  ByteBuffer& operator=(ByteBuffer&& other) noexcept {
    swap(other);
    return *this;
  }
  ~ByteBuffer() {
    if (data_) ByteBlock::destroy(block());
  }

  uint8_t* data() { return data_; }
  const uint8_t* data() const { return data_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  ByteSpan span() const { return {data(), size_}; }

  void reserve(size_t capacity) {
    if (capacity > capacity_) grow(capacity);
  }
  void resize(size_t size) {
    reserve(size);
    size_ = size;
  }
  // Adds `count` bytes, and returns where to write them.
  [[gnu::always_inline]] uint8_t* extend(size_t count) {
    if (count > capacity_ - size_) [[unlikely]]
      grow(size_ + count);
    return data_ + std::exchange(size_, size_ + count);
  }
  void append(ByteSpan bytes) {
    if (!bytes.empty()) std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
  }

  // Hands the contents over without a copy, and leaves the buffer empty.
  Bytes freeze() {
    Bytes bytes;
    bytes.span_ = span();
    bytes.block_ = block();
    data_ = nullptr;
    size_ = capacity_ = 0;
    return bytes;
  }

 private:
  ByteBlock* block() { return data_ ? reinterpret_cast<ByteBlock*>(data_) - 1 : nullptr; }
  void grow(size_t capacity);
  void swap(ByteBuffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  uint8_t* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace klamm::sim
