// Tells the checker what real programs do with records, from their input, their output and the wire.
#pragma once

#include <map>
#include <set>

#include "check/wire/wire_tap.h"
#include "scenarios/programs/transcript.h"
#include "scenarios/run/login_watch.h"
#include "scenarios/run/topology.h"
#include "sim/guest/hooks.h"

namespace klamm::scenarios {

class ProgramObserver final : public sim::Observer {
 public:
  // It may outlive the topology, but is not used once that is gone.
  ProgramObserver(Topology& topology, LoginWatch& logins);

  void watch(sim::Host& host, const ProgramSpec& program);
  [[nodiscard]] const std::shared_ptr<Transcript>& transcript() const { return transcript_; }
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
    // What it fetches outside any group. That is its work, unless it soon turns out to read something else as a member.
    std::set<std::string> fetched_topics{};
    sim::Instant first_fetch{};
  };

  std::optional<std::string_view> id_of(const protocol::RecordView& record) const;
  void note_request(const sim::Host& host, const world::Cluster& cluster, const sim::Bytes& frame);
  void note_fetch(Watched& watched, const sim::Event& event);
  void subscribe(const Watched& watched, const std::string& topic);
  bool lacks_topics(const Watched& watched) const;

  Topology& topology_;
  LoginWatch& logins_;
  sim::World& world_;
  check::History& history_;
  std::shared_ptr<Transcript> transcript_;
  const RecordIds& ids_ = transcript_->ids();
  wire::WireTap tap_;
  std::map<sim::HostId, Watched> watched_;
  std::set<std::pair<std::string, std::string>> subscriptions_;  // by program
};

}  // namespace klamm::scenarios
