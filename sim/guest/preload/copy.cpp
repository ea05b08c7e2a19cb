#include "sim/guest/preload/copy.h"

#include <sys/mman.h>
#include <unistd.h>

#include "sim/guest/preload/memory.h"
#include "sim/guest/preload/paths.h"
#include "sim/guest/preload/processes.h"

namespace klamm::preload {
namespace {

bool open_in_place_of(int descriptor, const char* path, long flags) {
  const long opened = kernel(SYS_open, path, flags);
  if (opened < 0) return false;
  kernel(SYS_dup2, opened, descriptor);
  kernel(SYS_close, opened);
  return true;
}

// A fork shares the offsets of real files with its parent.
void reopen(int descriptor) {
  const long offset = kernel(SYS_lseek, descriptor, 0, SEEK_CUR);
  const long flags = kernel(SYS_fcntl, descriptor, F_GETFL) & ~O_NOFOLLOW;
  if (offset >= 0 && open_in_place_of(descriptor, path_of_real(descriptor).c_str(), flags))
    kernel(SYS_lseek, descriptor, offset, SEEK_SET);
}

}  // namespace

long copy_process() {
  const CopyOrder order = machine->copy_order;
  const long copy = fork_for_klamm();
  if (copy != 0) return copy;
  kernel(SYS_setpgid, 0, order.process_group);
  if (!open_in_place_of(machine_descriptor, order.machine, O_RDWR) ||
      !open_in_place_of(pages_descriptor, order.pages, O_RDWR))
    kernel(SYS_exit_group, 127);
  kernel(SYS_mmap, machine, sizeof(Machine), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, machine_descriptor, 0);
  remap_shared_pages();
  for (const Descriptor& each : std::span{channel->descriptors, size_t(channel->heritage.descriptors_used)}) {
    if (each.real != 0) reopen(each.real);
  }
  return 0;
}

}  // namespace klamm::preload
