// Gives the processes of one host their turns, and answers their calls. It stands behind process.h.
#pragma once

#include "sim/guest/files/open_files.h"
#include "sim/guest/input.h"
#include "sim/guest/real_processes.h"
#include "sim/guest/sockets.h"

namespace klamm::sim::guest {

class Kernel {
 public:
  Kernel(World& world, Host& host, FileSystem& files, Launch launch, Hooks hooks);

  int run();
  void signal(int number);
  Input& input() { return input_; }
  const std::vector<int32_t>& listening_ports() const { return sockets_.listening_ports(); }

 private:
  void draw_luck();
  Duration clock() const;
  void publish();
  Channel& await_runnable();
  void give_turn(Channel& process);
  void take_posted(Channel& process);
  void catch_up(int64_t time);
  int64_t serve(Channel& process, const Request& request, ByteSpan data);
  void close(ObjectId id);
  void end(Channel& process, int status);
  void tell_parent(Channel& process);
  bool is_over() const;
  int conclude();

  World& world_;
  Host& host_;
  FileSystem& file_system_;
  Launch launch_;
  Hooks hooks_;
  RealProcesses real_;
  Machine& machine_;
  Signal changed_;
  Input input_;
  Output output_;
  Sockets sockets_;
  OpenFiles files_;
  uint64_t seed_ = 0;
  int32_t first_id_ = 0;
  std::optional<int> status_;  // of the first process
  std::string load_failure_;
  std::vector<int32_t> stopping_orphans_;
};

}  // namespace klamm::sim::guest
