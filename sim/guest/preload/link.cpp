#include "sim/guest/preload/link.h"

#include <linux/futex.h>
#include <sys/mman.h>

#include <utility>

#include "sim/guest/preload/copy.h"
#include "sim/guest/preload/debugger.h"

namespace klamm::preload {
namespace {

[[noreturn]] void leave() {
  while (true) kernel(SYS_exit_group, 127);
}

void ring_klamm(const Request& request) {
  machine->request = request;
  machine->bell = 1;
  kernel(SYS_futex, &machine->bell, FUTEX_WAKE, 1);
}

}  // namespace

Machine* machine = nullptr;
Channel* channel = nullptr;

void open_channel() {
  const long memory = kernel(SYS_mmap, 0, sizeof(Machine), PROT_READ | PROT_WRITE, MAP_SHARED, machine_descriptor, 0);
  if (memory < 0) {
    constexpr std::string_view complaint = "libklamm-preload.so works only in a program that Klamm has started\n";
    kernel(SYS_write, 2, complaint.data(), complaint.size());
    leave();
  }
  machine = from_word<Machine*>(memory);
  const long id = kernel(SYS_getpid);
  for (Channel& each : machine->processes()) {
    // Klamm may not have written the first one's id yet.
    const bool is_this = each.kernel_id == id || each.stage == Channel::Stage::launching;
    if (each.state == Channel::State::live && is_this) channel = &each;
  }
  if (!channel) leave();
}

void await_turn() {
  while (true) {
    while (channel->bell.exchange(0) == 0) kernel(SYS_futex, &channel->bell, FUTEX_WAIT, 0);
    const Order order = std::exchange(channel->order, Order::none);
    if (order == Order::none) return;
    if (order != Order::copy) {
      show_threads(order == Order::show_threads);
      ring_klamm({Call::nothing, {to_word(library_begin)}});
    } else if (const long copy = copy_process(); copy != 0) {
      ring_klamm({Call::copied, {copy}});
    }
  }
}

long ask_with(size_t size, Call call, int64_t first, int64_t second, int64_t third) {
  ring_klamm({call, {first, second, third}, size});
  await_turn();
  return machine->result;
}

long ask_about(std::string_view text, Call call, int64_t first, int64_t second, int64_t third) {
  std::memmove(machine->data, text.data(), text.size());
  return ask_with(text.size(), call, first, second, third);
}

uint8_t* post(Call call, int64_t first, int64_t second, size_t size) {
  if (machine->posted_size + Posted::room_for(size) > posted_bytes) ask(Call::nothing);
  auto* posted = reinterpret_cast<Posted*>(machine->posted + machine->posted_size);
  *posted = {{call, {first, second}, size}, machine->now};
  machine->posted_size += Posted::room_for(size);
  return reinterpret_cast<uint8_t*>(posted + 1);
}

void confess(Misdeed misdeed, std::string_view deed) {
  ask_about(deed, Call::misbehave, static_cast<int64_t>(misdeed));
  leave();
}

void end_process(int status) {
  ask(Call::exit, status);
  leave();
}

}  // namespace klamm::preload
