#include "sim/bytes.h"

#include <algorithm>
#include <new>

namespace klamm::sim {

void ByteBlock::destroy(ByteBlock* block) { std::free(block); }

Bytes Bytes::copy_of(ByteSpan bytes) {
  ByteBuffer buffer;
  buffer.append(bytes);
  return buffer.freeze();
}

void ByteBuffer::grow(size_t capacity) {
  capacity = std::max(capacity, capacity_ * 2);
  void* memory =
      data_ ? std::realloc(block(), sizeof(ByteBlock) + capacity) : std::malloc(sizeof(ByteBlock) + capacity);
  if (!memory) {
    if (const std::new_handler handler = std::get_new_handler()) handler();
    throw std::bad_alloc{};
  }
  data_ = (new (memory) ByteBlock{1})->bytes();
  capacity_ = capacity;
}

}  // namespace klamm::sim
