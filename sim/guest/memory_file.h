// Memory that programs can map too. Nothing is left of it once the last process that has it ends.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace klamm::sim::guest {

// Throws std::system_error with errno.
void require_call(bool succeeded, const char* call);

// Closes a real descriptor.
class RealDescriptor {
 public:
  // Throws std::system_error if `number` is -1.
  RealDescriptor(int number, const char* call);
  RealDescriptor(const RealDescriptor&) = delete;
  RealDescriptor& operator=(const RealDescriptor&) = delete;
  ~RealDescriptor();

  int number() const { return number_; }

 private:
  int number_;
};

// Only the pages that have been written take room. Its functions throw std::system_error.
class MemoryFile {
 public:
  explicit MemoryFile(int64_t size);
  ~MemoryFile();

  int descriptor() const { return file_.number(); }
  // By which another process can open it.
  std::string path() const;
  void read(int64_t offset, std::span<uint8_t> room) const;
  void write(int64_t offset, std::span<const uint8_t> bytes) const;
  // How much of that range is left without the untouched pages at its end.
  int64_t touched_size(int64_t offset, int64_t size) const;
  // Back to zeros.
  void clear(int64_t offset, int64_t size) const;
  // All of it, for as long as it lives.
  void* map();

  // After a fork: gives this process a copy of its own of every one, under the same descriptor and at the same address.
  static void unshare_all();

 private:
  void unshare();

  RealDescriptor file_;
  int64_t size_;
  void* mapping_ = nullptr;
};

}  // namespace klamm::sim::guest
