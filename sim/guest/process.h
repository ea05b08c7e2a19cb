// A real program, with all the processes that it starts, as the process of a simulated host. The fiber that runs it is
// their kernel: it lets one run until its next call, answers, and sleeps in simulated time whenever all of them wait.
// So a pause freezes them, and a kill ends them. The library in preload/ is loaded into each, and hands over its calls.
//
//   world.add_host("app", [&](sim::Host& host) {
//     const int status = guest::Process{world, host, files, launch, hooks}.run();
//     host.log(sim::LogLevel::info, "{} exited with {}", launch.arguments.front(), status);
//   }).start();
#pragma once

#include "sim/guest/file_system.h"
#include "sim/guest/hooks.h"
#include "sim/guest/launch.h"

namespace klamm::sim::guest {

class Kernel;

class Process {
 public:
  using Hooks = guest::Hooks;

  // The files may be another host's. Throws std::system_error.
  Process(World& world, Host& host, FileSystem& files, Launch launch, Hooks hooks);
  ~Process();

  // Gives the program's exit status; what it has left running is killed. Dying of the signal that a stop sends counts
  // as 0, and so does the status by which shells and JVMs tell of that. Throws Misbehaviour.
  int run();
  // Blocks while the pipe to its standard input is full. False if the program has closed that.
  bool await_room_for_input();
  void give_input(std::string_view text);
  void end_input();
  // To the program's first process, while `run` is under way in another fiber.
  void signal(int number);
  bool listens() const;
  bool listens(int32_t port) const;

 private:
  std::unique_ptr<Kernel> kernel_;
};

}  // namespace klamm::sim::guest
