// What one message costs in sim/ alone, beside the least that it could cost on fibers and a timer heap.
#include <benchmark/benchmark.h>

#include <array>
#include <boost/context/fiber.hpp>
#include <queue>

#include "sim/network.h"
#include "sim/world.h"
#include "tests/bench/ping_pong.h"

namespace klamm {
namespace {

void bare_fibers(benchmark::State& state) {
  using boost::context::fiber;
  using Arrival = std::pair<int64_t, int>;
  for ([[maybe_unused]] auto iteration : state) {
    std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> arrivals;
    std::array<Payload, hosts> inboxes{};
    std::array<fiber, hosts> fibers;
    sim::Random random{1, "floor"};
    int64_t now = 0;
    for (int host = 0; host < hosts; ++host) {
      fibers[host] = fiber{[&, host](fiber&& scheduler) {
        while (now >= 0) {
          inboxes[host ^ 1] = inboxes[host];
          arrivals.emplace(now + random.between(200, 300), host ^ 1);
          scheduler = std::move(scheduler).resume();
        }
        return std::move(scheduler);
      }};
      if (host % 2 == 0) arrivals.emplace(0, host);
    }
    for (int delivered = 0; delivered < messages; ++delivered) {
      const auto [time, host] = arrivals.top();
      arrivals.pop();
      now = time;
      fibers[host] = std::move(fibers[host]).resume();
    }
  }
  state.counters["messages"] = {messages, benchmark::Counter::kIsIterationInvariantRate};
}
BENCHMARK(bare_fibers)->Unit(benchmark::kMillisecond);

void echo(sim::Host& host, sim::Socket& socket, bool serves_first) {
  sim::Signal news{host};
  socket.notify(&news);
  while (socket.state() == sim::SocketState::connecting) news.wait();
  if (serves_first) socket.send(sim::Bytes::copy_of(Payload{}));
  while (true) {
    news.wait();
    socket.send(sim::Bytes::copy_of(socket.receive().span()));
  }
}

void simulator_alone(benchmark::State& state) {
  uint64_t delivered = 0;
  for ([[maybe_unused]] auto iteration : state) {
    sim::World world{1};
    for (int pair = 0; pair < hosts / 2; ++pair) {
      sim::Host& server = world.add_host(fmt::format("server-{}", pair), [](sim::Host& host) {
        sim::Socket socket = sim::Listener{host, 1}.accept();
        echo(host, socket, false);
      });
      sim::Host& client = world.add_host(fmt::format("client-{}", pair), [&server](sim::Host& host) {
        sim::Socket socket = host.connect({server.name(), 1});
        echo(host, socket, true);
      });
      server.start();
      client.start();
    }
    while (world.network().deliveries() < messages) world.run_for(100ms);
    delivered += world.network().deliveries();
  }
  state.counters["messages"] = {static_cast<double>(delivered), benchmark::Counter::kIsRate};
}
BENCHMARK(simulator_alone)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace klamm

BENCHMARK_MAIN();
