// The calls that name a file by its path.
#pragma once

#include <sys/stat.h>
#include <sys/statfs.h>

#include <cstdint>

namespace klamm::preload {

long on_openat(int folder, const char* path, int flags, mode_t mode);
long on_memfd_create(const char* name, unsigned flags);
long on_fstatat(int folder, const char* path, struct stat* status, int flags);
long on_faccessat(int folder, const char* path, int rights);
long on_readlinkat(int folder, const char* path, char* target, size_t size);
long on_mkdirat(int folder, const char* path, mode_t mode);
long on_mknodat(int folder, const char* path, mode_t mode);
long on_symlinkat(const char* target, int folder, const char* path);
long on_unlinkat(int folder, const char* path, int flags);
long on_renameat(int folder, const char* path, int new_folder, const char* new_path, unsigned flags);
long on_linkat(int folder, const char* path, int new_folder, const char* new_path, int flags);
long on_fchmodat(int folder, const char* path, mode_t mode);
long on_utimensat(int folder, const char* path, const timespec* times, int flags);
long on_truncate(const char* path, int64_t size);
long on_statfs(const char* path, struct statfs* facts);
long on_fstatfs(int descriptor, struct statfs* facts);
long on_chdir(const char* path);
long on_fchdir(int descriptor);
long on_getcwd(char* path, size_t size);
long on_umask(mode_t mask);

}  // namespace klamm::preload
