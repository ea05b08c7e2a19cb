// poll, select and epoll, answered from the shared memory. A fork gets its own copy of each epoll set.
#pragma once

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "sim/guest/shared/calls.h"

namespace klamm::preload {

long on_poll(pollfd* entries, size_t count, int timeout_ms);
long on_ppoll(pollfd* entries, size_t count, const timespec* span, const uint64_t* signals);
long on_select(int count, fd_set* readable, fd_set* writable, fd_set* exceptional, timeval* span);
long on_pselect(int count, fd_set* readable, fd_set* writable, fd_set* exceptional, timespec* span,
                const uint64_t* const* signals);

long on_epoll_create(int flags);
long on_epoll_ctl(int set, int operation, int descriptor, const epoll_event* event);
long on_epoll_wait(int set, epoll_event* events, int most, int timeout_ms);
long on_epoll_pwait(int set, epoll_event* events, int most, int timeout_ms, const uint64_t* signals);
long on_epoll_pwait2(int set, epoll_event* events, int most, const timespec* span, const uint64_t* signals);
bool has_events(sim::guest::ObjectId set);
// For a descriptor that is about to be closed, be it a set or in one.
void forget_watches(int descriptor);

}  // namespace klamm::preload
