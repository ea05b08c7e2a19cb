// The address space. Memory that processes share lies in the pages that Klamm keeps, so that a snapshot can copy it.
#pragma once

#include <sys/shm.h>

#include <cstdint>

namespace klamm::preload {

// Below the lowest place at which Linux begins to hand out addresses.
inline constexpr long mappings_ceiling = 0x6f00'0000'0000;
inline constexpr uint64_t heap_begin = 0x5000'0000'0000;
inline constexpr uint64_t spare_addresses = 0x4e00'0000'0000;

// Makes the addresses of all later mappings independent of what the loader and the kernel did before.
void level_address_space();
// Negative if the address is private.
int64_t offset_in_shared_pages(const void* address);
// After the pages' descriptor has been replaced.
void remap_shared_pages();

long on_brk(uint64_t end);
long on_mmap(uint64_t address, size_t size, int rights, int flags, int descriptor, int64_t offset);
long on_munmap(uint64_t address, size_t size);
long on_mremap(uint64_t address, size_t size, size_t new_size, int flags, uint64_t new_address);
long on_madvise(uint64_t address, size_t size, int advice);
long on_msync(const void* address, size_t size, int flags);
long on_shmget(int key, size_t size, int flags);
long on_shmat(unsigned id, uint64_t address, int flags);
long on_shmdt(uint64_t address);
long on_shmctl(unsigned id, int command, shmid_ds* facts);

}  // namespace klamm::preload
