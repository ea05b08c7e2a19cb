// Klamm's end of the pipe to a program's standard input.
#pragma once

#include <string>

#include "sim/guest/shared/machine.h"
#include "sim/host.h"

namespace klamm::sim::guest {

class Input {
 public:
  // `changed` is notified when there is something to publish.
  Input(Host& host, Machine& machine, Signal& changed);

  // With one reference, for the program.
  ObjectId reading_end() const { return reading_end_; }
  // False if the program has closed it.
  bool await_room();
  void give(std::string_view text);
  void end();
  // Brings the shared object up to date.
  void publish();

 private:
  bool has_reader() const { return machine_.object(reading_end_).references > 1; }

  Machine& machine_;
  Signal& changed_;
  Signal taken_;
  ObjectId reading_end_;
  std::string waiting_;
  bool is_ended_ = false;
};

}  // namespace klamm::sim::guest
