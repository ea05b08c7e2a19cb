// One run of a user's test on one seed, and a journal of it that outlives a crash.
#pragma once

#include "klamm/explore.h"

namespace klamm::sdk {

// A seed, and which shrinks of each of its draws to take. As text: "7", or "7:0.2::1" for three draws.
struct Case {
  uint64_t seed = 0;
  std::vector<std::vector<size_t>> shrink_paths{};

  std::string text() const;
  // Throws BadValue.
  static Case parse(std::string_view text);
};

struct Account {
  std::vector<Complaint> complaints;
  std::vector<std::string> draws;
  std::vector<size_t> draws_without_path;  // that have no such shrink
  std::vector<std::string> story;
  std::vector<std::string> warnings;
  std::optional<int64_t> drawn_faults_played;  // none unless it asked for random faults
  bool hung = false;

  bool failed() const { return !complaints.empty(); }
  bool followed(const Case& which) const {
    return draws_without_path.empty() && draws.size() >= which.shrink_paths.size();
  }
  // Equal for two runs that failed in the same way.
  std::string signature() const;
};

// A file in memory. Make it before forking; the child writes it as things happen, and the parent reads it afterwards.
class Journal {
 public:
  Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  void run(const Test& test, const Case& which, std::string_view log_level);
  Account read() const;

 private:
  void write(char kind, std::string_view text) const;
  void complain(const Complaint& complaint);

  int file_;
  int complaints_ = 0;
};

}  // namespace klamm::sdk
