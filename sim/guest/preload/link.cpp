#include "sim/guest/preload/link.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "sim/guest/preload/machine.h"

namespace klamm::preload {
namespace {

int64_t host_time = 0;

[[noreturn]] void leave() {
  while (true) kernel(SYS_exit_group, 127);
}

void use_bell(long call) {
  char ring = 0;
  long result = -EINTR;
  while (result == -EINTR) result = kernel(call, sim::guest::bell_descriptor, &ring, 1);
  if (result != 1) leave();
}

}  // namespace

sim::guest::Channel* channel = nullptr;

void open_channel() {
  void* memory =
      mmap(nullptr, sim::guest::channel_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, sim::guest::memory_descriptor, 0);
  if (memory == MAP_FAILED) {
    constexpr std::string_view complaint = "libklamm-preload.so works only in a program that Klamm has started\n";
    kernel(SYS_write, 2, complaint.data(), complaint.size());
    leave();
  }
  channel = static_cast<sim::guest::Channel*>(memory);
}

long ask(Call call, int64_t first, int64_t second, int64_t third) {
  channel->call = call;
  channel->arguments[0] = first;
  channel->arguments[1] = second;
  channel->arguments[2] = third;
  use_bell(SYS_write);
  use_bell(SYS_read);
  host_time = channel->now;
  return channel->result;
}

long ask_about(Call call, std::string_view text, int64_t first) {
  channel->size = text.size() < sim::guest::transfer_bytes ? text.size() : sim::guest::transfer_bytes;
  std::memcpy(channel->data(), text.data(), channel->size);
  return ask(call, first);
}

void confess(Misdeed misdeed, std::string_view deed) {
  ask_about(Call::misbehave, deed, static_cast<int64_t>(misdeed));
  leave();
}

int64_t time_ahead() { return channel->now - host_time; }

}  // namespace klamm::preload
