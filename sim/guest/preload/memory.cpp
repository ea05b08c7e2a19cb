#include "sim/guest/preload/memory.h"

#include <sys/mman.h>

#include "sim/guest/preload/files.h"

namespace klamm::preload {
namespace {

// Its size changes with every package that is installed.
constexpr uint64_t place_of_loader_cache = 0x4f00'0000'0000;

struct SharedMapping {
  uint64_t begin;
  uint64_t end;
  int64_t offset;
  int rights;
};

SharedMapping mapping_table[16384];
size_t mapping_count = 0;
uint64_t heap_end = heap_begin;

std::span<SharedMapping> mappings() { return {mapping_table, mapping_count}; }

const SharedMapping* mapping_at(uint64_t address) {
  const auto found = std::ranges::find_if(
      mappings(), [=](const SharedMapping& each) { return address >= each.begin && address < each.end; });
  return found == mappings().end() ? nullptr : &*found;
}

void forget_mappings(uint64_t begin, size_t size) {
  const uint64_t end = begin + whole_pages(size);
  for (size_t index = mapping_count; index-- > 0;) {
    const SharedMapping cut = mapping_table[index];
    if (cut.end <= begin || cut.begin >= end) continue;
    mapping_table[index] = mapping_table[--mapping_count];
    if (cut.begin < begin) mapping_table[mapping_count++] = {cut.begin, begin, cut.offset, cut.rights};
    if (cut.end > end && mapping_count < std::size(mapping_table))
      mapping_table[mapping_count++] = {end, cut.end, cut.offset + static_cast<int64_t>(end - cut.begin), cut.rights};
  }
}

long map_shared(uint64_t address, size_t size, int rights, int flags, int64_t offset) {
  if (mapping_count == std::size(mapping_table)) return -ENOMEM;
  flags &= MAP_FIXED | MAP_FIXED_NOREPLACE;
  const long begin = kernel(SYS_mmap, address, size, rights, flags | MAP_SHARED, pages_descriptor, offset);
  if (begin >= 0) mapping_table[mapping_count++] = {uint64_t(begin), begin + whole_pages(size), offset, rights};
  return begin;
}

long map_copy(uint64_t address, size_t size, int rights, int flags, int descriptor, int64_t offset) {
  const long begin = kernel(SYS_mmap, address, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
  if (begin < 0) return begin;
  on_pread(descriptor, from_word<void*>(begin), whole_pages(size), offset);
  kernel(SYS_mprotect, begin, size, rights);
  return begin;
}

SharedSegment* find_segment(unsigned id) {
  return id < std::size(machine->segments) && machine->segments[id].size > 0 ? &machine->segments[id] : nullptr;
}

}  // namespace

// The kernel hands out the highest gap that fits, so all gaps above the ceiling are filled.
void level_address_space() {
  for (size_t size = size_t{1} << 44; size >= page_bytes;) {
    const long plug = kernel(SYS_mmap, 0, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (plug >= mappings_ceiling) continue;
    // With a limit on the address space, or Linux's old layout, there is nothing to be had.
    if (plug < 0) return;
    kernel(SYS_munmap, plug, size);
    size /= 2;
  }
}

int64_t offset_in_shared_pages(const void* address) {
  const SharedMapping* mapping = mapping_at(to_word(address));
  return mapping ? mapping->offset + static_cast<int64_t>(to_word(address) - mapping->begin) : -1;
}

void remap_shared_pages() {
  for (const SharedMapping& each : mappings()) {
    kernel(SYS_mmap, each.begin, each.end - each.begin, each.rights, MAP_SHARED | MAP_FIXED, pages_descriptor,
           each.offset);
  }
}

long on_brk(uint64_t end) {
  if (end < heap_begin) return static_cast<long>(heap_end);
  const uint64_t mapped = whole_pages(heap_end);
  const uint64_t needed = whole_pages(end);
  if (needed < mapped) kernel(SYS_munmap, needed, mapped - needed);
  if (needed <= mapped || kernel(SYS_mmap, mapped, needed - mapped, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) >= 0)
    heap_end = end;
  return static_cast<long>(heap_end);
}

long on_mmap(uint64_t address, size_t size, int rights, int flags, int descriptor, int64_t offset) {
  if ((flags & MAP_HUGETLB) != 0) return -ENOMEM;
  if ((flags & MAP_FIXED) != 0) forget_mappings(address, size);
  const bool is_shared = (flags & MAP_TYPE) == MAP_SHARED || (flags & MAP_TYPE) == MAP_SHARED_VALIDATE;
  if ((flags & MAP_ANONYMOUS) != 0) {
    if (!is_shared) return kernel(SYS_mmap, address, size, rights, flags, -1, 0);
    return map_shared(address, size, rights, flags, ask(Call::share, 0, static_cast<int64_t>(size)));
  }
  const Descriptor& file = entry_of(descriptor);
  if (!file.is_open()) return -EBADF;
  if (file.is_loader_cache && address == 0) address = place_of_loader_cache;
  if (file.real != 0) return kernel(SYS_mmap, address, size, rights, flags, file.real, offset);
  if (machine->object(file.object).kind != Kind::file) return -ENODEV;
  if (!is_shared) return map_copy(address, size, rights, flags, descriptor, offset);
  const long start = ask(Call::map, file.object);
  return start < 0 ? start : map_shared(address, size, rights, flags, start + offset);
}

long on_munmap(uint64_t address, size_t size) {
  forget_mappings(address, size);
  return kernel(SYS_munmap, address, size);
}

long on_mremap(uint64_t address, size_t size, size_t new_size, int flags, uint64_t new_address) {
  const long begin = kernel(SYS_mremap, address, size, new_size, flags, new_address);
  const SharedMapping* shared = mapping_at(address);
  if (begin < 0 || !shared) return begin;
  const int64_t offset = offset_in_shared_pages(from_word<void*>(static_cast<long>(address)));
  const int rights = shared->rights;
  forget_mappings(address, size);
  return map_shared(begin, new_size, rights, MAP_FIXED, offset);
}

long on_madvise(uint64_t address, size_t size, int advice) {
  switch (advice) {
    // What is left of the pages would be up to the machine.
    case MADV_FREE:
    case MADV_DONTNEED: return kernel(SYS_madvise, address, size, MADV_DONTNEED);
    case MADV_NORMAL:
    case MADV_RANDOM:
    case MADV_SEQUENTIAL:
    case MADV_WILLNEED:
    case MADV_DONTDUMP:
    case MADV_DODUMP:
    case MADV_NOHUGEPAGE:
    // A snapshot is a fork: it needs all pages, and small ones are cheaper to copy.
    case MADV_DONTFORK:
    case MADV_DOFORK:
    case MADV_HUGEPAGE: return 0;
    default: return -EINVAL;
  }
}

long on_msync(const void* address, size_t /*size*/, int flags) {
  const int64_t offset = offset_in_shared_pages(address);
  if (offset < 0 || (flags & MS_SYNC) == 0) return 0;
  await_disk_sync();
  return ask(Call::sync_mapped, 0, offset);
}

long on_shmget(int key, size_t size, int flags) {
  SharedSegment* const begin = machine->segments;
  SharedSegment* const end = std::end(machine->segments);
  SharedSegment* segment = std::find_if(
      begin, end, [=](const SharedSegment& each) { return each.size > 0 && key != IPC_PRIVATE && each.key == key; });
  if (segment != end) return (flags & IPC_EXCL) != 0 ? -EEXIST : segment - begin;
  if ((flags & IPC_CREAT) == 0 && key != IPC_PRIVATE) return -ENOENT;
  if (size == 0) return -EINVAL;
  segment = std::find_if(begin, end, [](const SharedSegment& each) { return each.size == 0; });
  if (segment == end) return -ENOSPC;
  *segment = {key, ask(Call::share, 0, static_cast<int64_t>(size)), size};
  return segment - begin;
}

long on_shmat(unsigned id, uint64_t address, int flags) {
  const SharedSegment* segment = find_segment(id);
  const int rights = (flags & SHM_RDONLY) != 0 ? PROT_READ : PROT_READ | PROT_WRITE;
  return segment ? map_shared(address, segment->size, rights, 0, segment->offset) : -EINVAL;
}

long on_shmdt(uint64_t address) {
  const SharedMapping* mapping = mapping_at(address);
  return mapping ? on_munmap(address, mapping->end - address) : -EINVAL;
}

long on_shmctl(unsigned id, int command, shmid_ds* facts) {
  SharedSegment* segment = find_segment(id);
  if (!segment || (command != IPC_RMID && command != IPC_STAT)) return -EINVAL;
  if (command == IPC_RMID) *segment = {};
  if (command == IPC_STAT) *facts = {.shm_segsz = segment->size};
  return 0;
}

}  // namespace klamm::preload
