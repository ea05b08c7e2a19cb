#include "sim/guest/memory_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <system_error>
#include <vector>

namespace klamm::sim::guest {
namespace {

thread_local std::vector<MemoryFile*> memory_files;

int create_memory(int64_t size) {
  const int file = memfd_create("klamm", MFD_CLOEXEC);
  require_call(file >= 0 && ftruncate(file, size) == 0, "memfd_create");
  return file;
}

}  // namespace

void require_call(bool succeeded, const char* call) {
  if (!succeeded) throw std::system_error{errno, std::generic_category(), call};
}

RealDescriptor::RealDescriptor(int number, const char* call) : number_(number) { require_call(number >= 0, call); }

RealDescriptor::~RealDescriptor() { close(number_); }

MemoryFile::MemoryFile(int64_t size) : file_(create_memory(size), "memfd_create"), size_(size) {
  memory_files.push_back(this);
}

MemoryFile::~MemoryFile() {
  std::erase(memory_files, this);
  if (mapping_) munmap(mapping_, size_);
}

std::string MemoryFile::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), descriptor()); }

void MemoryFile::read(int64_t offset, std::span<uint8_t> room) const {
  require_call(pread(descriptor(), room.data(), room.size(), offset) == std::ssize(room), "pread");
}

void MemoryFile::write(int64_t offset, std::span<const uint8_t> bytes) const {
  require_call(pwrite(descriptor(), bytes.data(), bytes.size(), offset) == std::ssize(bytes), "pwrite");
}

int64_t MemoryFile::touched_size(int64_t offset, int64_t size) const {
  int64_t end = offset;
  for (int64_t from = lseek(descriptor(), end, SEEK_DATA); from >= 0 && from < offset + size;
       from = lseek(descriptor(), end, SEEK_DATA))
    end = lseek(descriptor(), from, SEEK_HOLE);
  return std::min(end - offset, size);
}

void MemoryFile::clear(int64_t offset, int64_t size) const {
  fallocate(descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size);
}

void* MemoryFile::map() {
  void* memory =
      mmap(mapping_, size_, PROT_READ | PROT_WRITE, MAP_SHARED | (mapping_ ? MAP_FIXED : 0), descriptor(), 0);
  require_call(memory != MAP_FAILED, "mmap");
  return mapping_ = memory;
}

void MemoryFile::unshare_all() {
  for (MemoryFile* each : memory_files) each->unshare();
}

void MemoryFile::unshare() {
  const RealDescriptor copy{create_memory(size_), "memfd_create"};
  for (off64_t from = 0; (from = lseek(descriptor(), from, SEEK_DATA)) >= 0;) {
    const off64_t end = lseek(descriptor(), from, SEEK_HOLE);
    for (off64_t to = from; from < end;)
      require_call(copy_file_range(descriptor(), &from, copy.number(), &to, end - from, 0) > 0, "copy_file_range");
  }
  require_call(dup3(copy.number(), descriptor(), O_CLOEXEC) >= 0, "dup3");
  if (mapping_) map();
}

}  // namespace klamm::sim::guest
