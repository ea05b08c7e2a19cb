#include "sim/guest/preload/python.h"

#include <sys/mman.h>

#include "sim/guest/preload/link.h"
#include "sim/guest/preload/memory.h"

namespace klamm::preload {

// PyMemAllocatorEx.
struct PythonAllocator {
  void* context;
  void* (*allocate)(void* context, size_t size);
  void* (*allocate_zeros)(void* context, size_t count, size_t size);
  void* reallocate;
  void* free;
};

using PythonHash = long(const void* object);

// These are null in any other program.
#define KLAMM_IF_PRESENT(symbol) __asm__(#symbol) __attribute__((weak, visibility("default")))
extern PythonHash* object_type[] KLAMM_IF_PRESENT(PyBaseObject_Type);
PythonHash older_address_hash KLAMM_IF_PRESENT(_Py_HashPointer);
PythonHash newer_address_hash KLAMM_IF_PRESENT(PyObject_GenericHash);
void get_allocator(int domain, PythonAllocator* allocator) KLAMM_IF_PRESENT(PyMem_GetAllocator);
void set_allocator(int domain, PythonAllocator* allocator) KLAMM_IF_PRESENT(PyMem_SetAllocator);

namespace {

constexpr size_t hash_slot = 15;  // tp_hash
constexpr int object_domain = 2;
constexpr uint64_t object_alignment = 16;
// An object begins within these first bytes of its block.
constexpr size_t longest_block_head = 48;
// Of the heap, and of the mappings.
constexpr uint64_t bytes_covered = uint64_t{16} << 30;

PythonAllocator own_allocator;
PythonHash* address_hash = nullptr;
uint32_t* serials = nullptr;
uint32_t last_serial = 0;

// Null for one that lies elsewhere, as the interpreter's own do.
uint32_t* serial_of(uint64_t address) {
  if (address - heap_begin < bytes_covered) return serials + (address - heap_begin) / object_alignment;
  const uint64_t depth = mappings_ceiling - address;
  return depth < bytes_covered ? serials + (bytes_covered + depth) / object_alignment : nullptr;
}

void* forget_serials(void* block, size_t size) {
  for (size_t offset = 0; offset < std::min(size, longest_block_head); offset += object_alignment) {
    uint32_t* serial = serial_of(to_word(block) + offset);
    if (serial && *serial != 0) *serial = 0;
  }
  return block;
}

long serial_hash(const void* object) {
  uint32_t* serial = serial_of(to_word(object));
  if (!serial) return address_hash(object);
  if (*serial == 0) *serial = last_serial = last_serial % UINT32_MAX + 1;
  return static_cast<long>(scramble(*serial) >> 4);
}

}  // namespace

void level_python_hashes() {
  if (!object_type || !get_allocator || !set_allocator) return;
  address_hash = object_type[hash_slot];
  // A build without the GIL has another layout.
  if (!address_hash || (address_hash != older_address_hash && address_hash != newer_address_hash)) return;
  const long memory = kernel(SYS_mmap, spare_addresses, 2 * bytes_covered / object_alignment * sizeof *serials,
                             PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory < 0) return;
  serials = from_word<uint32_t*>(memory);
  get_allocator(object_domain, &own_allocator);
  PythonAllocator allocator = own_allocator;
  allocator.allocate = [](void* context, size_t size) {
    return forget_serials(own_allocator.allocate(context, size), size);
  };
  allocator.allocate_zeros = [](void* context, size_t count, size_t size) {
    return forget_serials(own_allocator.allocate_zeros(context, count, size), count * size);
  };
  set_allocator(object_domain, &allocator);
  object_type[hash_slot] = serial_hash;
}

}  // namespace klamm::preload
