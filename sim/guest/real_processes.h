// The real processes behind one host, and Klamm's end of the memory that they share. Waiting for one of them blocks the
// whole simulation, which is what makes a run repeat.
#pragma once

#include <optional>

#include "sim/guest/launch.h"
#include "sim/guest/memory_file.h"
#include "sim/guest/shared/machine.h"

namespace klamm::sim::guest {

class RealProcesses {
 public:
  // Nothing runs before the first `take_turn`. The arguments must outlive it. Throws std::system_error.
  RealProcesses(std::string_view host, const Launch& launch, const MemoryFile& shared_pages);
  // Kills them.
  ~RealProcesses();

  Machine& machine() const { return machine_; }
  std::string_view host() const { return machine_.host_name; }
  const Launch& launch() const { return launch_; }

  // Runs it until its next call. If it ends without a word, that is a Call::exit. Throws Misbehaviour.
  Request take_turn(Channel& process);
  // Of one that waits.
  Request give_order(Channel& process, Order order);
  void kill(Channel& process);
  void kill_all();
  // What a loader has written to standard error, before the library was in control.
  std::string take_early_errors();

  // In a fork of Klamm, before MemoryFile::unshare_all and after it. Gives this fork its own copy of each process.
  void remember_originals();
  void adopt_copies();

  // All that there are, in the order of their making.
  static const std::vector<RealProcesses*>& all();

 private:
  void start(Channel& process);
  Request await_call(Machine& in, Channel& process);

  const Launch& launch_;
  const MemoryFile& shared_pages_;
  MemoryFile memory_{sizeof(Machine)};
  Machine& machine_;
  Machine* originals_ = nullptr;
  RealDescriptor early_errors_;
  off_t early_errors_taken_ = 0;
};

}  // namespace klamm::sim::guest
