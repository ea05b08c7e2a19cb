// Any bytes on a broker's port: they may close that connection, and must leave the cluster and the checker standing.
#include "protocol/codec.h"
#include "scenarios/file/reader.h"
#include "serve/session.h"

// The input is a series of requests, each after its length in one byte, so that mutations keep the framing.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace klamm;
  using Kind = serve::Input::Kind;
  static const scenarios::Scenario scenario = scenarios::read_scenario(
                                                  "{cluster: {brokers: 1, config: {offsets.topic.num.partitions: 1, "
                                                  "transaction.state.log.num.partitions: 1}}, topics: {t: {}}}",
                                                  "fuzz", {.served = true})
                                                  .scenario;
  serve::Session session{scenario, {.address_of = [](size_t) { return sim::Address{"localhost", 1}; }}};
  int64_t connection = 0;
  bool is_open = false;
  for (sim::ByteSpan rest{data, size}; !rest.empty();) {
    const sim::ByteSpan request = rest.subspan(1, std::min<size_t>(rest.front(), rest.size() - 1));
    rest = rest.subspan(1 + request.size());
    sim::ByteBuffer frame;
    protocol::Writer{frame}.int32(static_cast<int32_t>(request.size()));
    frame.append(request);
    if (!std::exchange(is_open, true)) session.apply({Kind::connect, session.now(), ++connection});
    session.apply({Kind::bytes, session.now(), connection, 0, frame.freeze()});
    session.advance(session.now() + 20ms);
    for (const serve::Output& output : session.take_outputs()) is_open &= output.kind == serve::Output::Kind::bytes;
  }
  session.apply({Kind::inspect, session.now()});
  return 0;
}
