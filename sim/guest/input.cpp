#include "sim/guest/input.h"

#include <utility>

namespace klamm::sim::guest {

Input::Input(Host& host, Machine& machine, Signal& changed)
    : machine_(machine), changed_(changed), taken_(host), reading_end_(machine.create(Kind::pipe, O_RDONLY)) {
  Object& pipe = machine.object(reading_end_);
  pipe.is_connected = true;
  // Klamm's own, so that the object is never taken for another.
  ++pipe.references;
}

bool Input::await_room() {
  while (has_reader() && waiting_.size() + machine_.object(reading_end_).inbox_size >= inbox_bytes) taken_.wait();
  return has_reader();
}

void Input::give(std::string_view text) {
  waiting_ += text;
  changed_.notify();
}

void Input::end() {
  is_ended_ = true;
  changed_.notify();
}

void Input::publish() {
  waiting_.erase(0, machine_.deliver(reading_end_, waiting_.data(), waiting_.size()));
  if (is_ended_ && waiting_.empty() && !std::exchange(machine_.object(reading_end_).input_ended, true))
    machine_.touch(reading_end_);
  taken_.notify();
}

}  // namespace klamm::sim::guest
