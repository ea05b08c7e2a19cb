#include <gtest/gtest.h>

#include "protocol/messages/api_versions.h"
#include "protocol/messages/heartbeat.h"
#include "protocol/rpc/backoff.h"
#include "protocol/rpc/channel.h"
#include "protocol/rpc/server.h"
#include "protocol/settings/rules.h"
#include "sim/world.h"

namespace klamm::protocol {
namespace {

// A server that knows ApiVersions up to 4 and Heartbeat up to 2, and takes `generation_id` seconds to answer one.
struct Rpc : testing::Test {
  Answer answer(sim::Host& host, const Incoming& request) {
    if (request.header.api == ApiKey::api_versions) {
      if (request.header.version > 4) {
        const ApiVersionsResponse refusal{ErrorCode::unsupported_version,
                                          {{static_cast<int16_t>(ApiKey::api_versions), 0, 4}}};
        return finish_frame(begin_response({ApiKey::api_versions, 0, request.header.correlation_id}), refusal, 0);
      }
      return request.reply(ApiVersionsResponse{.api_keys = {{static_cast<int16_t>(ApiKey::heartbeat), 0, 2}},
                                               .finalized_features = {{"transaction.version", 2, 2}}});
    }
    versions.push_back(request.header.version);
    const int32_t seconds = request.as<HeartbeatRequest>().generation_id;
    host.sleep(std::chrono::seconds{seconds});
    return request.reply(HeartbeatResponse{.throttle_time_ms = seconds});
  }

  void run_client(const sim::Host::Main& client) {
    world
        .add_host("server",
                  [this](sim::Host& host) {
                    const Server server{host, {.port = 1, .max_request_bytes = 1000}, [&](const Incoming& request) {
                                          return answer(host, request);
                                        }};
                    host.wait_for_stop();
                  })
        .start();
    sim::Host& host = world.add_host("client", client);
    host.start();
    ASSERT_TRUE(world.run_until([&] { return !host.running(); }, 1min));
  }

  const sim::Address address{"server", 1};
  std::vector<int16_t> versions;
  sim::World world{1};
};

TEST_F(Rpc, SpeaksTheNewestVersionThatBothKnow) {
  run_client([&](sim::Host& host) {
    const Rules rules;
    Channel channel{host, address, {.rules = &rules}};
    EXPECT_TRUE(channel.call(HeartbeatRequest{}, 1s));
    EXPECT_EQ(channel.version(ApiKey::produce), -1);
  });
  EXPECT_EQ(versions, std::vector<int16_t>{2});
}

TEST_F(Rpc, ANewerClientStillLearnsTheFeatures) {
  run_client([&](sim::Host& host) {
    const Rules rules{find_release("4.4").value()};
    sim::Signal wake{host};
    Connection connection{host, address, {.rules = &rules}, wake};
    while (connection.advance() != Connection::State::ready) wake.wait();
    EXPECT_EQ(connection.transaction_version().level, 2);
  });
}

TEST_F(Rpc, ASlowRequestHoldsUpThoseBehindIt) {
  run_client([&](sim::Host& host) {
    sim::Signal wake{host};
    Connection connection{host, address, {}, wake};
    while (connection.advance() != Connection::State::ready) wake.wait();
    connection.send(HeartbeatRequest{.generation_id = 5});
    connection.send(HeartbeatRequest{.generation_id = 0});
    host.sleep(4s);
    EXPECT_FALSE(connection.receive());
    host.sleep(2s);
    EXPECT_EQ(connection.receive()->as<HeartbeatResponse>().throttle_time_ms, 5);
    EXPECT_EQ(connection.receive()->as<HeartbeatResponse>().throttle_time_ms, 0);
  });
}

TEST_F(Rpc, ACallThatTimedOutLeavesNoStaleReply) {
  run_client([&](sim::Host& host) {
    Channel channel{host, address, {}};
    EXPECT_FALSE(channel.call(HeartbeatRequest{.generation_id = 3}, 2s));
    EXPECT_EQ(channel.call(HeartbeatRequest{.generation_id = 1}, 9s)->throttle_time_ms, 1);
  });
}

TEST_F(Rpc, FramesAreFoundHoweverTheBytesAreCut) {
  run_client([&](sim::Host& host) {
    sim::ByteBuffer stream;
    for (int id = 0; id < 3; ++id) {
      stream.append(finish_frame(begin_request(ApiKey::heartbeat, 1, id, "c"), HeartbeatRequest{}, 1).span());
    }
    const sim::Bytes bytes = stream.freeze();
    for (const size_t piece : {size_t{1}, size_t{7}, bytes.size()}) {
      sim::Socket socket = host.connect(address);
      host.sleep(1s);
      for (size_t at = 0; at < bytes.size(); at += piece)
        socket.send(bytes.slice(at, std::min(piece, bytes.size() - at)));
      host.sleep(1s);
    }
  });
  EXPECT_EQ(versions.size(), 9U);
}

TEST_F(Rpc, ABadRequestClosesItsConnectionAlone) {
  run_client([&](sim::Host& host) {
    Channel good{host, address, {}};
    Channel bad{host, address, {}};
    EXPECT_TRUE(good.call(HeartbeatRequest{}, 1s));
    EXPECT_FALSE(bad.call(HeartbeatRequest{.group_id = std::string(2000, 'g')}, 1s));
    EXPECT_FALSE(bad.call_encoded(ApiKey::heartbeat, 1, sim::as_bytes("\x7f"), 1s));
    EXPECT_FALSE(bad.call_encoded(ApiKey::heartbeat, 99, {}, 1s));
    EXPECT_LT(host.now().time_since_epoch(), 1s) << "closed, not timed out";
    EXPECT_TRUE(good.call(HeartbeatRequest{}, 1s));
  });
}

TEST(Backoff, DoublesWithJitterUpToItsMaximum) {
  sim::Random random{1, "test"};
  EXPECT_EQ((Backoff{50ms, 50ms}.delay(9, random)), 50ms);
  for (int round = 0; round < 100; ++round) {
    EXPECT_LE(std::chrono::abs(Backoff{50ms, 1s}.delay(2, random) - 200ms), 40ms);
    EXPECT_LE(std::chrono::abs(Backoff{50ms, 1s}.delay(INT64_MAX, random) - 900ms), 100ms);
  }
}

}  // namespace
}  // namespace klamm::protocol
