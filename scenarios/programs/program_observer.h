// Tells the checker what real programs do with records, from their input, their output and the wire.
#pragma once

#include <map>
#include <set>

#include "check/wire/wire_tap.h"
#include "scenarios/programs/record_ids.h"
#include "scenarios/run/topology.h"
#include "sim/guest/hooks.h"

namespace klamm::scenarios {

class ProgramObserver final : public sim::Observer {
 public:
  // It may outlive the topology, but is not used once that is gone.
  explicit ProgramObserver(Topology& topology);

  void watch(sim::Host& host, const ProgramSpec& program);
  // Null for a connection to anything but a broker.
  std::unique_ptr<sim::guest::Conversation> follow(sim::Host& host, const sim::Socket& socket);
  void given(sim::Host& host, std::string_view id) { tap_.report_sent(host, id); }
  void printed(sim::Host& host, std::string_view line);

  [[nodiscard]] bool has_connected(const sim::Host& host) const { return watched_.at(host.id()).has_connected; }
  // Of its present process.
  [[nodiscard]] bool has_joined(const sim::Host& host) const {
    return watched_.at(host.id()).joined_incarnation == host.incarnation();
  }
  [[nodiscard]] const sim::Host* yet_to_read() const;
  // Why the reading of a program could not be judged, each with its place.
  [[nodiscard]] std::vector<std::string> reading_problems() const;

  // The programs that joined a group which the scenario does not name, and whose reading is therefore not judged.
  [[nodiscard]] std::vector<std::string> unjudged_readers() const;

  void observe(const sim::Event& event) override;

 private:
  class BrokerConversation;
  struct Watched {
    sim::Host* host;
    const ProgramSpec* program;
    sim::Name group;
    bool has_connected = false;
    uint32_t joined_incarnation = 0;
    bool reads_committed = false;
    sim::Name other_group{};  // that it joined in place of its own
  };

  void note_joining(const sim::Host& host, const sim::Bytes& frame);
  void subscribe(const Watched& watched, const std::string& topic);
  bool lacks_topics(const Watched& watched) const;

  Topology& topology_;
  sim::World& world_;
  check::History& history_;
  RecordIds ids_;
  wire::WireTap tap_;
  std::map<sim::HostId, Watched> watched_;
  std::set<std::pair<sim::HostId, std::string>> subscriptions_;
};

}  // namespace klamm::scenarios
