#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "sim/disk.h"
#include "sim/network.h"
#include "sim/world.h"

namespace klamm::sim {
namespace {

// A client that is driven from outside, and a server that keeps what it reads.
struct Pair {
  explicit Pair(uint64_t seed = 1) : world(seed) {
    server.start();
    client.start();
    world.run_for(1ms);
    socket = connect();
  }

  Socket connect() {
    Socket opened = client.connect({"server", 80});
    world.run_for(1s);
    return opened;
  }
  void send(std::string_view text, Duration wait = 1s) {
    socket.send(Bytes::copy_of(text));
    world.run_for(wait);
  }
  void serve(Host& self) {
    Listener listener{self, 80};
    Signal news{self};
    Socket accepted = listener.accept();
    accepted.notify(&news);
    for (; (server_state = accepted.state()) == SocketState::open;) {
      const Bytes bytes = accepted.receive();
      received += bytes.text();
      if (bytes.empty()) news.wait();
    }
  }

  std::string received;
  SocketState server_state = SocketState::closed;
  World world;
  Network& network = world.network();
  Host& server = world.add_host("server", [this](Host& self) { serve(self); });
  Host& client = world.add_host("client", [](Host& self) { self.wait_for_stop(); });
  Socket socket;
};

TEST(Tcp, KeepsOrderUnderJitterAndLoss) {
  Pair pair;
  pair.network.slow(pair.client.id(), {.latency = 5ms, .jitter = 100ms, .loss = 0.3});
  std::string sent;
  for (char letter = 'a'; letter <= 'z'; ++letter) pair.send(std::string(1, (sent += letter).back()), 1ms);
  EXPECT_NE(pair.received, sent);
  pair.world.run_for(10min);
  EXPECT_EQ(pair.received, sent);
}

TEST(Tcp, SilenceDeliversLateEvenAfterTheSenderClosed) {
  Pair pair;
  pair.network.isolate(pair.server.id());
  pair.send("late", 30s);
  EXPECT_EQ(pair.socket.state(), SocketState::open);
  EXPECT_EQ(pair.connect().state(), SocketState::connecting);
  pair.socket.close();
  EXPECT_EQ(pair.received, "");
  pair.network.heal(pair.server.id());
  pair.world.run_for(1s);
  EXPECT_EQ(pair.received, "late");
  EXPECT_EQ(pair.server_state, SocketState::ended);
}

TEST(Tcp, GivesUpOnALongSilence) {
  Pair pair;
  pair.network.block(pair.client.id(), pair.server.id());
  pair.send("never", 16min);
  EXPECT_EQ(pair.socket.state(), SocketState::reset);
  EXPECT_EQ(pair.server_state, SocketState::open) << "half open";
}

TEST(Tcp, ARejectDiscardsWhatWasInTransitAndRefusesAtOnce) {
  Pair pair;
  pair.network.isolate(pair.server.id());
  pair.send("gone");
  pair.network.reject(pair.server.id());
  EXPECT_EQ(pair.socket.state(), SocketState::reset);
  EXPECT_EQ(pair.connect().state(), SocketState::refused);
  pair.network.heal(pair.server.id());
  pair.world.run_for(1s);
  EXPECT_EQ(pair.received, "");
}

TEST(Tcp, AKillClosesButAPowerLossIsSilentUntilTheHostReturns) {
  Pair killed;
  killed.server.kill();
  killed.world.run_for(1s);
  EXPECT_EQ(killed.socket.state(), SocketState::ended);
  EXPECT_EQ(killed.connect().state(), SocketState::refused);

  Pair dark;
  dark.server.power_off();
  dark.send("anyone?", 1min);
  EXPECT_EQ(dark.socket.state(), SocketState::open);
  dark.server.start();
  dark.world.run_for(1s);
  EXPECT_EQ(dark.socket.state(), SocketState::reset);
}

TEST(Tcp, APausedReaderFillsTheBuffers) {
  Pair pair;
  pair.server.pause();
  const std::string piece(100'000, 'x');
  for (int count = 0; count < 5; ++count) pair.send(piece);
  EXPECT_FALSE(pair.socket.flushed());
  pair.server.resume();
  pair.world.run_for(1s);
  EXPECT_TRUE(pair.socket.flushed());
  EXPECT_EQ(pair.received.size(), 5 * piece.size());
}

TEST(Tcp, AnUnknownNameIsRefused) {
  Pair pair;
  const Socket socket = pair.client.connect({"nowhere", 80});
  pair.world.run_for(1s);
  EXPECT_EQ(socket.state(), SocketState::refused);
}

TEST(Trace, DependsOnTheSeedAndOnEveryByte) {
  const auto hash = [](uint64_t seed, std::string_view text) {
    Pair pair{seed};
    pair.send(text);
    return pair.world.trace_hash();
  };
  EXPECT_EQ(hash(1, "a"), hash(1, "a"));
  EXPECT_NE(hash(1, "a"), hash(2, "a"));
  EXPECT_NE(hash(1, "a"), hash(1, "b"));
}

// What is left of "synced" + "cached" after the fault, which comes `later`.
std::string survivor(uint64_t seed, Duration later, void (Host::*fault)()) {
  World world{seed};
  Host& host = world.add_host("a", [](Host& self) {
    File file = self.disk().open("log");
    file.append(as_bytes("synced"));
    file.sync();
    file.append(as_bytes("cached"));
    self.wait_for_stop();
  });
  host.start();
  world.run_for(later);
  (host.*fault)();
  EXPECT_EQ(host.disk().used_bytes(), host.disk().inspect("log").size());
  return std::string{as_text(host.disk().inspect("log"))};
}

TEST(Disks, OnlyAPowerLossTakesWhatIsNotYetWrittenBack) {
  std::set<std::string> outcomes;
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    EXPECT_EQ(survivor(seed, 1s, &Host::kill), "syncedcached");
    EXPECT_EQ(survivor(seed, 31s, &Host::power_off), "syncedcached");
    outcomes.insert(survivor(seed, 1s, &Host::power_off));
  }
  EXPECT_THAT(outcomes, testing::Each(testing::StartsWith("synced")));
  EXPECT_THAT(outcomes, testing::IsSupersetOf<std::string>({"synced", "syncedcac", {"synced\0\0\0\0\0\0", 12}}));
}

TEST(Disks, AFullOrFailedOneRefusesWithoutChangingAnything) {
  World world{1};
  Disk& disk = world.add_host("a", nullptr).disk();
  disk.set_capacity(5);
  File file = disk.open("log");
  file.append(as_bytes("1234"));
  EXPECT_THROW(file.append(as_bytes("56")), DiskError);
  EXPECT_THROW(disk.replace("log", as_bytes("56")), DiskError);
  disk.fail();
  EXPECT_THROW(file.read(), DiskError);
  EXPECT_TRUE(disk.repair());
  EXPECT_EQ(as_text(file.read()), "1234");
}

}  // namespace
}  // namespace klamm::sim
