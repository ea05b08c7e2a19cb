#include "sim/guest/preload/polling.h"

#include <algorithm>
#include <cerrno>
#include <span>

#include "sim/guest/preload/signals.h"
#include "sim/guest/preload/streams.h"

namespace klamm::preload {
namespace {

constexpr uint32_t always_reported = POLLERR | POLLHUP | POLLNVAL;
constexpr size_t most_watches = 2 * most_descriptors;

struct Watch {
  ObjectId set = 0;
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
  Object* object = object_of(descriptor);
  uint32_t ready = object ? readiness_of(*object) : entry_of(descriptor).is_open() ? POLLIN | POLLOUT : POLLNVAL;
  ready |= ((ready & POLLIN) != 0 ? POLLRDNORM : 0) | ((ready & POLLOUT) != 0 ? POLLWRNORM : 0);
  return ready & (wanted | always_reported);
}

uint32_t events_for(const Watch& watch) {
  const uint32_t events = events_on(watch.descriptor, watch.events);
  const bool is_spent = (watch.events & EPOLLONESHOT) != 0 ||
                        ((watch.events & EPOLLET) != 0 && watch.reported_edges == object_of(watch.descriptor)->edges);
  return watch.was_reported && is_spent ? 0 : events;
}

// 0 if it is none.
ObjectId set_behind(int descriptor) {
  const Object* object = object_of(descriptor);
  return object && object->kind == Kind::epoll ? id_of(*object) : 0;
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

long wait_for_events(int descriptor, epoll_event* events, int most, Deadline deadline) {
  const ObjectId set = set_behind(descriptor);
  if (set == 0) return -EBADF;
  if (most <= 0) return -EINVAL;
  if (is_interrupted([=] { return has_events(set); }, deadline)) return -EINTR;
  int count = 0;
  for (Watch& watch : watches()) {
    if (count == most || watch.set != set || events_for(watch) == 0) continue;
    events[count++] = {events_for(watch), {.u64 = watch.data}};
    watch.was_reported = true;
    watch.reported_edges = object_of(watch.descriptor)->edges;
  }
  return count;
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

long on_epoll_create(int flags) { return open_object(Kind::epoll, flags & EPOLL_CLOEXEC); }

long on_epoll_ctl(int set_descriptor, int operation, int descriptor, const epoll_event* event) {
  const ObjectId set = set_behind(set_descriptor);
  if (set == 0 || !entry_of(descriptor).is_open()) return -EBADF;
  if (!object_of(descriptor) || object_of(descriptor)->kind == Kind::file) return -EPERM;
  if (set == entry_of(descriptor).object) return -EINVAL;
  ++machine->changes;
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
  return wait_for_events(set, events, most, Deadline::after_ms(timeout_ms));
}

long on_epoll_pwait(int set, epoll_event* events, int most, int timeout_ms, const uint64_t* signals) {
  block_during_call(signals);
  return on_epoll_wait(set, events, most, timeout_ms);
}

long on_epoll_pwait2(int set, epoll_event* events, int most, const timespec* span, const uint64_t* signals) {
  block_during_call(signals);
  return wait_for_events(set, events, most, Deadline::after(span));
}

bool has_events(ObjectId set) {
  return std::ranges::any_of(watches(), [=](const Watch& watch) { return watch.set == set && events_for(watch) != 0; });
}

void forget_watches(int descriptor) {
  const ObjectId set = set_behind(descriptor);
  const auto is_last = [=] { return std::ranges::count(channel->descriptors, set, &Descriptor::object) == 1; };
  const ObjectId ended_set = set != 0 && is_last() ? set : 0;
  const auto concerns_it = [=](const Watch& watch) { return watch.set == ended_set || watch.descriptor == descriptor; };
  watch_count = std::remove_if(watch_table, watch_table + watch_count, concerns_it) - watch_table;
}

}  // namespace klamm::preload
