#include "sim/guest/preload/polling.h"

#include <algorithm>
#include <cerrno>
#include <span>

#include "sim/guest/preload/descriptors.h"
#include "sim/guest/preload/signals.h"
#include "sim/guest/preload/threads.h"

namespace klamm::preload {
namespace {

constexpr uint32_t always_reported = POLLERR | POLLHUP | POLLNVAL;
constexpr size_t most_watches = 2048;

struct Watch {
  int set = 0;
  int descriptor = 0;
  uint32_t events = 0;
  uint64_t data = 0;
  bool was_reported = false;
  uint32_t reported_edges = 0;
};

constinit Watch watch_table[most_watches];
size_t watch_count = 0;

std::span<Watch> watches() { return {watch_table, watch_count}; }

// A real file is always ready.
uint32_t events_on(int descriptor, uint32_t wanted) {
  if (descriptor < 0) return 0;
  const uint32_t of_file = descriptor < sim::guest::first_simulated ? POLLIN | POLLOUT : POLLNVAL;
  return (is_simulated(descriptor) ? state_of(descriptor).ready : of_file) & (wanted | always_reported);
}

uint32_t events_for(const Watch& watch) {
  const bool is_spent = (watch.events & EPOLLONESHOT) != 0 ||
                        ((watch.events & EPOLLET) != 0 && watch.reported_edges == state_of(watch.descriptor).edges);
  return watch.was_reported && is_spent ? 0 : events_on(watch.descriptor, watch.events);
}

// These calls are never restarted.
template <class Condition>
bool is_interrupted(const Condition& condition, Deadline deadline) {
  const long result = wait_until(condition, deadline);
  return result != 0 && result != -ETIMEDOUT;
}

long poll_until(std::span<pollfd> entries, Deadline deadline) {
  const auto any_is_ready = [&] {
    return std::ranges::any_of(entries, [](const pollfd& entry) { return events_on(entry.fd, entry.events) != 0; });
  };
  if (is_interrupted(any_is_ready, deadline)) return -EINTR;
  for (pollfd& entry : entries) entry.revents = static_cast<short>(events_on(entry.fd, entry.events));
  return std::ranges::count_if(entries, [](const pollfd& entry) { return entry.revents != 0; });
}

// How many in the set are ready. With `prune`, it drops the others.
long count_ready(int count, fd_set* set, uint32_t event, bool prune) {
  long ready = 0;
  for (int descriptor = 0; set && descriptor < std::min(count, FD_SETSIZE); ++descriptor) {
    if (!FD_ISSET(descriptor, set)) continue;
    if (event != 0 && events_on(descriptor, event) != 0) {
      ++ready;
    } else if (prune) {
      FD_CLR(descriptor, set);
    }
  }
  return ready;
}

}  // namespace

long on_poll(pollfd* entries, size_t count, int timeout_ms) {
  return poll_until({entries, count}, Deadline::after_ms(timeout_ms));
}

long on_ppoll(pollfd* entries, size_t count, const timespec* span, const uint64_t* signals) {
  block_during_call(signals);
  return poll_until({entries, count}, Deadline::after(span));
}

long on_pselect(int count, fd_set* readable, fd_set* writable, fd_set* exceptional, timespec* span,
                const uint64_t* const* signals) {
  if (signals) block_during_call(*signals);
  const auto ready = [=](bool prune) {
    return count_ready(count, readable, POLLIN, prune) + count_ready(count, writable, POLLOUT, prune) +
           count_ready(count, exceptional, 0, prune);
  };
  const Deadline deadline = Deadline::after(span);
  const bool interrupted = is_interrupted([&] { return ready(false) > 0; }, deadline);
  if (span) *span = timespec_of(deadline.left());
  return interrupted ? -EINTR : ready(true);
}

long on_select(int count, fd_set* readable, fd_set* writable, fd_set* exceptional, timeval* span) {
  timespec left = span ? timespec_of(*span) : timespec{};
  const long result = on_pselect(count, readable, writable, exceptional, span ? &left : nullptr, nullptr);
  if (span) *span = {left.tv_sec, left.tv_nsec / 1000};
  return result;
}

// Klamm only reserves the number.
long on_epoll_create() { return open_simulated(Kind::counter, 0); }

long on_epoll_ctl(int set, int operation, int descriptor, const epoll_event* event) {
  if (!is_simulated(set)) return -EBADF;
  if (!is_simulated(descriptor)) return descriptor < sim::guest::first_simulated ? -EPERM : -EBADF;
  Watch* const end = watch_table + watch_count;
  Watch* const watch = std::find_if(
      watch_table, end, [&](const Watch& each) { return each.set == set && each.descriptor == descriptor; });
  if (operation == EPOLL_CTL_ADD) {
    if (watch != end) return -EEXIST;
    if (watch_count == most_watches) return -ENOSPC;
    ++watch_count;
  } else if (watch == end) {
    return -ENOENT;
  }
  *watch =
      operation == EPOLL_CTL_DEL ? watch_table[--watch_count] : Watch{set, descriptor, event->events, event->data.u64};
  return 0;
}

long on_epoll_wait(int set, epoll_event* events, int most, int timeout_ms) {
  if (!is_simulated(set)) return -EBADF;
  if (most <= 0) return -EINVAL;
  const auto is_due = [set](const Watch& watch) { return watch.set == set && events_for(watch) != 0; };
  if (is_interrupted([&] { return std::ranges::any_of(watches(), is_due); }, Deadline::after_ms(timeout_ms))) {
    return -EINTR;
  }
  int count = 0;
  for (Watch& watch : watches()) {
    if (count == most || !is_due(watch)) continue;
    events[count++] = {events_for(watch), {.u64 = watch.data}};
    watch.was_reported = true;
    watch.reported_edges = state_of(watch.descriptor).edges;
  }
  return count;
}

long on_epoll_pwait(int set, epoll_event* events, int most, int timeout_ms, const uint64_t* signals) {
  block_during_call(signals);
  return on_epoll_wait(set, events, most, timeout_ms);
}

void forget_watches(int descriptor) {
  const auto concerns_it = [=](const Watch& watch) {
    return watch.set == descriptor || watch.descriptor == descriptor;
  };
  watch_count = std::remove_if(watch_table, watch_table + watch_count, concerns_it) - watch_table;
}

}  // namespace klamm::preload
