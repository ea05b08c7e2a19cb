// A protocol that is not Kafka, on sim/ alone. A server hands out numbered tickets, and must never hand out one twice,
// whatever happens to its power and its network. That holds only if it syncs its file before it answers.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/disk.h"
#include "sim/network.h"
#include "sim/world.h"

namespace {

namespace sim = klamm::sim;
using namespace std::chrono_literals;

constexpr int32_t port = 7000;
constexpr uint64_t seeds = 200;

// Answers each connection with one line. The file has a mark for each ticket so far.
void serve_tickets(sim::Host& host, bool syncs) {
  sim::File marks = host.disk().open("tickets");
  sim::Listener listener{host, port};
  while (true) {
    sim::Socket socket = listener.accept();
    marks.append(sim::as_bytes("x"));
    if (syncs) marks.sync();
    socket.send(sim::Bytes::copy_of(fmt::format("{}\n", std::ranges::count(marks.read(), 'x'))));
  }
}

std::optional<int> ask_for_ticket(sim::Host& host) {
  sim::Signal news{host};
  sim::Socket socket = host.connect({"server", port});
  socket.notify(&news);
  std::string line;
  while (!line.ends_with('\n')) {
    const sim::Bytes piece = socket.receive();
    line += piece.text();
    if (!piece.empty()) continue;
    const bool is_alive = socket.state() == sim::SocketState::connecting || socket.state() == sim::SocketState::open;
    if (!is_alive || !news.wait_for(1s, sim::TimerKind::deadline)) return std::nullopt;
  }
  return std::stoi(line);
}

std::multiset<int> tickets_handed_out(uint64_t seed, bool syncs) {
  std::multiset<int> tickets;
  sim::World world{seed};
  sim::Host& server = world.add_host("server", [syncs](sim::Host& host) { serve_tickets(host, syncs); });
  server.start();
  for (const char* name : {"left", "right"}) {
    const auto client = [&tickets](sim::Host& host) {
      for (;; host.sleep(host.random().between(1ms, 200ms))) {
        if (const std::optional<int> ticket = ask_for_ticket(host)) tickets.insert(*ticket);
      }
    };
    world.add_host(name, client).start();
  }

  sim::Random random{seed, "faults"};
  for (int round = 0; round < 3; ++round) {
    world.run_for(random.between(100ms, 2s));
    switch (random.below(3)) {
      case 0: server.kill(); break;
      case 1: server.power_off(); break;
      default: world.network().isolate(server.id());
    }
    world.run_for(random.between(100ms, 2s));
    world.network().heal(server.id());
    server.start();
  }
  world.run_for(2s);
  return tickets;
}

}  // namespace

int main() {
  for (const bool syncs : {false, true}) {
    size_t handed_out = 0;
    int broken_seeds = 0;
    for (uint64_t seed = 1; seed <= seeds; ++seed) {
      const std::multiset<int> tickets = tickets_handed_out(seed, syncs);
      handed_out += tickets.size();
      broken_seeds += std::ranges::adjacent_find(tickets) != tickets.end() ? 1 : 0;
    }
    fmt::print("{} sync: {} tickets; one was handed out twice in {} of {} seeds\n", syncs ? "with" : "without",
               handed_out, broken_seeds, seeds);
  }
}
