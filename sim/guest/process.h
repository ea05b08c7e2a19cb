// A real program as the process of a simulated host. The fiber that runs it is its kernel: it lets the program run
// until the next call, answers, and sleeps in simulated time whenever all the program's threads wait. So a pause
// freezes the program, and a kill ends it. The library in preload/ is loaded into the program, and hands over its
// calls.
//
//   world.add_host("app", [&](sim::Host& host) {
//     const int status = guest::Process{world, host, launch, hooks}.run();
//     host.log(sim::LogLevel::info, "{} exited with {}", launch.path, status);
//   }).start();
#pragma once

#include "sim/guest/child.h"
#include "sim/guest/descriptor_table.h"
#include "sim/guest/events.h"

namespace klamm::sim::guest {

class Process {
 public:
  struct Hooks {
    TcpSocket::Follow follow{};  // may give null
    // After the line's event.
    std::function<void(Stream, std::string_view line)> on_line{};
  };

  Process(World& world, Host& host, Launch launch, Hooks hooks);

  // Gives its exit status. Dying of the SIGTERM that a stop sends counts as 0. Throws Misbehaviour.
  int run();
  // Blocks while the pipe to its standard input is full. False if the program has closed that.
  bool await_room_for_input();
  void give_input(std::string_view text);
  void end_input();
  bool listens() const { return descriptors_.listens(); }

 private:
  int64_t serve();
  void catch_up();
  void wait(Instant until);
  int64_t use_disk(size_t bytes);
  void check_exec(const std::string& path) const;
  void set_clocks();
  void print(Stream stream, std::string_view text);
  void publish_line(Stream stream, std::string line);
  int conclude();

  World& world_;
  Host& host_;
  Launch launch_;
  Hooks hooks_;
  Child child_;
  Channel& channel_;
  Signal changed_;
  Signal input_taken_;
  std::shared_ptr<Pipe> input_ = std::make_shared<Pipe>();
  std::string unfinished_lines_[2];
  size_t printed_bytes_ = 0;
  bool is_in_control_ = false;
  bool was_told_to_stop_ = false;
  DescriptorTable descriptors_;
};

}  // namespace klamm::sim::guest
