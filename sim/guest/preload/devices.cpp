// Files under /dev that stand for something simulated. Opening cannot be trapped, since the loader opens files before
// this library is in place after an exec.
#include <fcntl.h>

#include <cerrno>
#include <cstdio>
#include <string_view>

#include "sim/guest/preload/descriptors.h"
#include "sim/guest/preload/machine.h"

namespace klamm::preload {
namespace {

// Negative if the path is any other file's.
int open_device(const char* path) {
  constexpr std::string_view streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
  const std::string_view name = path ? path : "";
  if (name == "/dev/urandom" || name == "/dev/random") return static_cast<int>(open_simulated(Kind::entropy, 0));
  for (int stream = 0; stream < std::ssize(streams); ++stream) {
    if (name == streams[stream]) return static_cast<int>(on_dup(stream));
  }
  return -1;
}

}  // namespace

// `mode` is an optional argument, which this processor passes like any other.
int our_open(const char* path, int flags, mode_t mode) KLAMM_REPLACES(open);
int our_open(const char* path, int flags, mode_t mode) {
  const int device = open_device(path);
  return device >= 0 ? device : openat(AT_FDCWD, path, flags, mode);
}

int our_open64(const char* path, int flags, mode_t mode) KLAMM_REPLACES(open64);
int our_open64(const char* path, int flags, mode_t mode) { return our_open(path, flags, mode); }

FILE* our_fopen(const char* path, const char* mode) KLAMM_REPLACES(fopen);
FILE* our_fopen(const char* path, const char* mode) {
  const int device = open_device(path);
  return device >= 0 ? fdopen(device, mode) : original<our_fopen>("fopen")(path, mode);
}

FILE* our_fopen64(const char* path, const char* mode) KLAMM_REPLACES(fopen64);
FILE* our_fopen64(const char* path, const char* mode) { return our_fopen(path, mode); }

}  // namespace klamm::preload
