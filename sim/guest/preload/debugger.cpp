#include "sim/guest/preload/debugger.h"

#include <linux/futex.h>
#include <sys/prctl.h>

#include "sim/guest/preload/threads.h"

namespace klamm::preload {
namespace {

uint32_t is_over = 0;
uint32_t stand_ins[most_threads];

}  // namespace

void show_threads(bool shows) {
  is_over = shows ? 0 : 1;
  kernel(SYS_futex, &is_over, FUTEX_WAKE, INT_MAX);
  // Under Yama only an ancestor could attach.
  kernel(SYS_prctl, PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  char own_name[16];
  kernel(SYS_prctl, PR_GET_NAME, +own_name);
  for (Thread& thread : threads()) {
    uint32_t& is_alive = stand_ins[&thread - threads().data()];
    while (is_alive != 0) kernel(SYS_futex, &is_alive, FUTEX_WAIT, 1);
    if (!shows || !thread.is_live || &thread == self) continue;
    is_alive = 1;
    // A new thread takes the name of its maker.
    kernel(SYS_prctl, PR_SET_NAME, +thread.name);
    if (stand_in_for(thread.stack, thread.thread_data, &is_over, &is_alive) < 0) is_alive = 0;
  }
  kernel(SYS_prctl, PR_SET_NAME, +own_name);
}

}  // namespace klamm::preload
