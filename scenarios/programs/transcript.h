// All that a scenario's programs have printed, and the HTTP calls to and between them. Of a run that went wrong it
// quotes the few that bear on the harm.
#pragma once

#include <deque>
#include <memory>

#include "scenarios/model/secrets.h"
#include "scenarios/run/result.h"
#include "sim/guest/hooks.h"
#include "sim/world.h"

namespace klamm::scenarios {

struct HttpExchange {
  sim::Instant at;
  sim::HostId client;
  std::string method;
  std::string url;
  std::string record;  // the first id in the request, if any
  sim::Instant ended_at = sim::Instant::max();
  int status = 0;
  std::string answer{};  // the beginning of the body; without a status, what happened instead

  [[nodiscard]] bool has_ended() const { return ended_at != sim::Instant::max(); }
  // "500 "no such table"", "no answer: the connection was refused"
  [[nodiscard]] std::string outcome(const Secrets& secrets) const;
};

class Transcript final : public sim::Observer {
 public:
  Transcript(const Scenario& scenario, sim::World& world);

  [[nodiscard]] const RecordIds& ids() const { return ids_; }
  [[nodiscard]] const Secrets& secrets() const { return secrets_; }
  // The reference lasts.
  HttpExchange& add(HttpExchange exchange) { return exchanges_.emplace_back(std::move(exchange)); }
  // Notes the calls on a program's connection, for as long as it carries plain HTTP.
  std::unique_ptr<sim::guest::Conversation> follow(sim::Host& client, const sim::Socket& socket);
  void observe(const sim::Event& event) override;

  // In the order of time. Nothing for a run without harm, a failed check or a problem.
  [[nodiscard]] std::vector<check::StoryLine> quotes_for(const RunResult& result) const;

 private:
  class HttpConversation;
  class Selection;
  struct Line {
    sim::Instant at;
    sim::HostId host;
    sim::Name text;
  };
  struct Ending {
    sim::Instant at;
    sim::HostId host;
    size_t lines_before;
  };

  sim::World& world_;
  RecordIds ids_;
  Secrets secrets_;
  std::vector<Expectation> expect_;
  std::vector<std::string> checks_;  // their hosts
  std::vector<Line> lines_;
  std::vector<Ending> endings_;  // of processes that did not simply finish
  std::deque<HttpExchange> exchanges_;
};

}  // namespace klamm::scenarios
