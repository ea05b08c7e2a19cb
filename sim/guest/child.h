// A real process under the preload library, and Klamm's end of the channel to it. Waiting for it blocks the whole
// simulation, which is what makes a run repeat.
#pragma once

#include <sys/types.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "sim/child_process.h"
#include "sim/guest/channel.h"
#include "sim/time.h"

namespace klamm::sim::guest {

struct Launch {
  std::string path;
  std::vector<std::string> arguments;    // the first is the program's name
  std::vector<std::string> environment;  // NAME=VALUE
  std::string folder;
  Duration watchdog{};  // in real time
};

// The program did what a simulation cannot go on from. `what` follows its name: "starts another process".
struct Misbehaviour : std::runtime_error {
  Misbehaviour(Misdeed kind, const std::string& deed) : std::runtime_error(deed), misdeed(kind) {}

  Misdeed misdeed;
};

// Closes a real descriptor.
class RealDescriptor {
 public:
  // Throws std::system_error if `number` is -1.
  RealDescriptor(int number, const char* call);
  RealDescriptor(const RealDescriptor&) = delete;
  RealDescriptor& operator=(const RealDescriptor&) = delete;
  ~RealDescriptor();

  int number() const { return number_; }

 private:
  int number_;
};

class Child {
 public:
  // Nothing runs before the first `take_turn`. The launch must outlive it.
  Child(const Launch& launch, const Channel& first_state);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  // Kills it.
  ~Child();

  Channel& channel() { return *channel_; }
  // Runs the program until its next call, or until it ends, which gives false. Throws Misbehaviour.
  bool take_turn();
  // Once it has ended: as waitpid gives it.
  int status() const { return status_; }
  // What the loader wrote to standard error, before the library was in control.
  std::string early_errors() const;
  // Where a path that the program names lies for Klamm.
  std::string locate(const std::string& path) const;

 private:
  void start();
  bool await_call();

  const Launch& launch_;
  RealDescriptor memory_;
  RealDescriptor early_errors_;
  Channel* channel_ = nullptr;
  int bell_ = -1;
  std::optional<ChildProcess> process_;
  int status_ = 0;
};

}  // namespace klamm::sim::guest
