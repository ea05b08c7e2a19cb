// A program may hold several consumers: of other groups, for lookups, to restore its state. This tells which of its
// requests are of the group that the scenario names.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "check/history/history.h"
#include "check/wire/peer.h"

namespace klamm::wire {

class GroupTraffic {
 public:
  enum class Fetch : uint8_t { other, perhaps, of_group };

  explicit GroupTraffic(const check::Facts& facts) : facts_(facts) {}

  // Whether it is a program with a `group`. All requests of any other client are taken as of one consumer.
  bool is_sorted(const sim::Host& client) const;
  // Each says whether the request is of its group, and takes note of it.
  bool speaks_of(const Peer& peer, std::string_view group, const std::string& client_id,
                 const std::vector<std::string>& topics = {});
  bool joins(const Peer& peer, std::string_view group, const std::string& client_id,
             const std::vector<std::string>& topics);
  // True only for the last of its members.
  bool leaves(const Peer& peer, std::string_view group, const std::string& client_id);
  Fetch fetches(const Peer& peer, const std::string& client_id, std::string_view topic);
  // The group that it joined, if it has never spoken of its own.
  sim::Name stray_group(const sim::Host& client) const;

 private:
  struct Program {
    std::set<std::string> client_ids;
    std::set<std::string, std::less<>> topics;
    std::set<std::string, std::less<>> topics_of_others;
    sim::Name other_group{};
    uint32_t incarnation = 0;
    std::set<std::string> members;  // of that process
  };

  const check::Facts& facts_;
  std::map<sim::HostId, Program> programs_;
};

}  // namespace klamm::wire
