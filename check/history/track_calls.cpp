// A call counts as the record that it asks for: sent when it is made, and acked by a 2xx answer.
#include "check/history/facts.h"
#include "protocol/events/outside.h"

namespace klamm::check {
namespace {

struct CallHandler {
  Facts& facts;
  const sim::Event& event;

  sim::Name caller() const { return facts.hosts[event.host].name; }

  void on(const events::CallMade& made) const {
    facts.calls.by_caller[caller()].push_back(static_cast<CallId>(facts.calls.all.size()));
    facts.calls.all.push_back({{caller(), made.number}, event.host, made.topic, event.at});
    facts.tally.add(Metric::sent, {.client = caller(), .topic = made.topic});
    facts.sources.add_calls();
  }

  void on(const events::CallEnded& ended) const {
    Call& call = facts.calls.all[facts.calls.find({caller(), ended.number})];
    call.ended_at = event.at;
    call.server = static_cast<sim::HostId>(ended.server);
    call.status = ended.status;
    facts.tally.add(call.is_acked() ? Metric::acked : Metric::failed, {.client = caller(), .topic = call.topic});
    if (call.is_acked()) facts.tally.raise(Metric::max_ack_time, {.client = caller()}, (event.at - call.at).count());
  }

  void on(const events::RecordCarries& carries) const {
    const SendId send = facts.hosts[event.host].by_serial.get(carries.send);
    facts.calls.link(facts.calls.find({carries.caller, carries.number}), facts.sends[send].record);
  }
};

}  // namespace

bool track_calls(Facts& facts, const sim::Event& event) {
  return dispatch<events::CallMade, events::CallEnded, events::RecordCarries>(event, CallHandler{facts, event});
}

}  // namespace klamm::check
