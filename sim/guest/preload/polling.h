// poll, select and epoll, answered from the state that Klamm publishes.
#pragma once

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include <cstdint>

namespace klamm::preload {

long on_poll(pollfd* entries, size_t count, int timeout_ms);
long on_ppoll(pollfd* entries, size_t count, const timespec* span, const uint64_t* signals);
long on_select(int count, fd_set* readable, fd_set* writable, fd_set* exceptional, timeval* span);
long on_pselect(int count, fd_set* readable, fd_set* writable, fd_set* exceptional, timespec* span,
                const uint64_t* const* signals);

long on_epoll_create();
long on_epoll_ctl(int set, int operation, int descriptor, const epoll_event* event);
long on_epoll_wait(int set, epoll_event* events, int most, int timeout_ms);
long on_epoll_pwait(int set, epoll_event* events, int most, int timeout_ms, const uint64_t* signals);
// For a descriptor that is closed, be it a set or in one.
void forget_watches(int descriptor);

}  // namespace klamm::preload
