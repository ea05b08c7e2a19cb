#include "scenarios/run/world/interceptor.h"

#include <algorithm>

#include "broker/node.h"
#include "protocol/error_reply.h"
#include "protocol/rpc/framing.h"
#include "sim/world.h"

namespace klamm::world {
namespace {

constexpr size_t size_bytes = sizeof(int32_t);
// An endless interception would fill the story.
constexpr int64_t hits_told = 3;

bool includes(const std::vector<sim::HostId>& hosts, sim::HostId host) {
  return hosts.empty() || std::find(hosts.begin(), hosts.end(), host) != hosts.end();
}

std::string fate_of(const Interception& interception) {
  const double seconds = sim::to_seconds(interception.delay);
  switch (interception.action) {
    case Interception::Action::drop_request: return "is dropped";
    case Interception::Action::drop_response: return "loses its response";
    case Interception::Action::delay: return fmt::format("is held up for {:g} s", seconds);
    case Interception::Action::delay_response: return fmt::format("has its response held up for {:g} s", seconds);
    case Interception::Action::error: break;
  }
  return fmt::format("is refused with {}", protocol::error_name(interception.error));
}

}  // namespace

Interception& Interceptor::arm(Interception interception) {
  if (interceptions_.empty()) world_.network().add_tap(*this);
  return interceptions_.emplace_back(std::move(interception));
}

void Interceptor::disarm_endless() {
  for (Interception& interception : interceptions_) {
    if (!interception.times) interception.armed = false;
  }
}

// The rpc layer sends each frame in one piece.
sim::Tap::Verdict Interceptor::inspect(const Passage& passage, sim::Bytes& bytes) {
  if (passage.to_server) return inspect_request(passage, bytes);
  if (ambushes_.empty()) return {};
  const auto ambush =
      ambushes_.extract({passage.connection_id, protocol::load_big_endian<int32_t>(bytes.data() + size_bytes)});
  if (!ambush) return {};
  if (!ambush.mapped().replacement.empty()) bytes = ambush.mapped().replacement;
  return ambush.mapped().verdict;
}

sim::Tap::Verdict Interceptor::inspect_request(const Passage& passage, sim::Bytes& frame) {
  const auto api = static_cast<protocol::ApiKey>(protocol::load_big_endian<int16_t>(frame.data() + size_bytes));
  // Following the metadata log uses Fetch too, but is taken only where the step names that controller.
  const bool follows_metadata = api == protocol::ApiKey::fetch && passage.port == broker::controller_port;
  Interception* taker = nullptr;
  for (Interception& each : interceptions_) {
    if (!each.armed || each.api != api || !includes(each.from, passage.client) || !includes(each.to, passage.server)) {
      continue;
    }
    if (follows_metadata && each.to.empty()) continue;
    if (++each.matched >= each.nth && !taker) taker = &each;
  }
  if (!taker) return {};
  if (++taker->hits == taker->times) taker->armed = false;
  if (taker->hits <= hits_told) tell(*taker, passage);

  protocol::Reader reader{frame.slice(size_bytes, std::dynamic_extent)};
  const protocol::RequestHeader header = protocol::read_request_header(reader);
  const std::pair request{passage.connection_id, header.correlation_id};
  switch (taker->action) {
    case Interception::Action::drop_request: return {.hang = true};
    case Interception::Action::delay: return {.delay = taker->delay};
    case Interception::Action::drop_response: ambushes_[request] = {{.hang = true}}; return {};
    case Interception::Action::delay_response: ambushes_[request] = {{.delay = taker->delay}}; return {};
    case Interception::Action::error: break;
  }
  sim::ByteBuffer refusal;
  protocol::Writer writer{refusal};
  if (!protocol::write_error_reply(writer, header, reader, taker->error)) {
    // With acks=0 a broker can only refuse by closing the connection, which it does for a frame of impossible size.
    writer.int32(-1);
    frame = refusal.freeze();
    return {};
  }
  // The server gets a harmless request in its place, so that the refusal keeps its turn among the responses.
  sim::ByteBuffer harmless = protocol::begin_request(protocol::ApiKey::api_versions, 0, header.correlation_id, "");
  frame = protocol::finish_frame(harmless);
  ambushes_[request] = {{}, refusal.freeze()};
  return {};
}

void Interceptor::tell(const Interception& interception, const Passage& passage) {
  history_.note(fmt::format("{} request {} from {} to {} {}", protocol::api_info(interception.api).name,
                            interception.matched, world_.host(passage.client).name(),
                            world_.host(passage.server).name(), fate_of(interception)));
}

}  // namespace klamm::world
