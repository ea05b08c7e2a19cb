// What a real program is given on the real machine.
#pragma once

#include <sched.h>

#include <string>
#include <utility>
#include <vector>

namespace klamm::sim::guest {

// A fresh folder, removed with all that is in it.
class WorkFolder {
 public:
  WorkFolder();
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder();

  const std::string& path() const { return path_; }
  void clear() const;

 private:
  std::string path_;
};

// Keeps this thread, and the programs that it starts, on one core. They never run at once, and a hand-over to another
// core takes several times as long.
class CorePin {
 public:
  CorePin();
  CorePin(const CorePin&) = delete;
  CorePin& operator=(const CorePin&) = delete;
  ~CorePin();

 private:
  cpu_set_t before_{};
};

using Variables = std::vector<std::pair<std::string, std::string>>;

// As NAME=VALUE. Little is inherited, since even the environment's size can change a run. `stated` comes last, and
// wins.
std::vector<std::string> environment_for(const std::string& folder, const Variables& stated);

}  // namespace klamm::sim::guest
