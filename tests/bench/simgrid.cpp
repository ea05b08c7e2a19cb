// The ping-pong of messages.cpp on SimGrid, with its cheapest network model. SimGrid has one engine a process, so this
// is a program of its own.
#include <benchmark/benchmark.h>

#include <simgrid/s4u.hpp>

#include "tests/bench/ping_pong.h"

namespace klamm {
namespace {

namespace s4u = simgrid::s4u;

void bounce(s4u::Mailbox* inbox, s4u::Mailbox* outbox, bool serves_first) {
  for (int round = 0; round < messages / hosts; ++round) {
    if (serves_first) outbox->put(new Payload{}, sizeof(Payload));
    const auto received = inbox->get_unique<Payload>();
    if (!serves_first) outbox->put(new Payload{*received}, sizeof(Payload));
  }
}

void simgrid(benchmark::State& state) {
  const s4u::Engine& engine = *s4u::Engine::get_instance();
  const std::vector<s4u::Host*> all = engine.get_all_hosts();
  const auto mailbox = [](int host) { return s4u::Mailbox::by_name(std::to_string(host)); };
  for ([[maybe_unused]] auto iteration : state) {
    for (int host = 0; host < hosts; ++host) {
      s4u::Actor::create("echo", all[host], bounce, mailbox(host), mailbox(host ^ 1), host % 2 == 0);
    }
    engine.run();
  }
  state.counters["messages"] = {messages, benchmark::Counter::kIsIterationInvariantRate};
}
BENCHMARK(simgrid)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace klamm

int main(int count, char** arguments) {
  benchmark::Initialize(&count, arguments);
  xbt_log_control_set("root.threshold:warning");
  const simgrid::s4u::Engine engine{&count, arguments};
  simgrid::s4u::Engine::set_config("network/model:Constant");
  simgrid::s4u::NetZone* zone = simgrid::s4u::create_empty_zone("all");
  for (int host = 0; host < klamm::hosts; ++host) zone->create_host(std::to_string(host), 1e9)->seal();
  zone->seal();
  benchmark::RunSpecifiedBenchmarks();
}
