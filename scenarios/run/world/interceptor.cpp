#include "scenarios/run/world/interceptor.h"

#include <algorithm>

#include "broker/node.h"
#include "protocol/error_reply.h"
#include "protocol/rpc/framing.h"
#include "sim/world.h"

namespace klamm::world {
namespace {

using scenarios::Intercept;

constexpr size_t size_bytes = sizeof(int32_t);
// An endless interception would fill the story.
constexpr int64_t hits_told = 3;

bool includes(const std::vector<sim::HostId>& hosts, sim::HostId host) {
  return hosts.empty() || std::ranges::count(hosts, host) > 0;
}

std::string fate_of(const Intercept& intercept) {
  const double seconds = sim::to_seconds(intercept.delay);
  switch (intercept.action) {
    case Intercept::Action::drop_request: return "is dropped";
    case Intercept::Action::drop_response: return "loses its response";
    case Intercept::Action::delay: return fmt::format("is held up for {:g} s", seconds);
    case Intercept::Action::delay_response: return fmt::format("has its response held up for {:g} s", seconds);
    case Intercept::Action::error: break;
  }
  return fmt::format("is refused with {}", protocol::error_name(intercept.error));
}

}  // namespace

void Interceptor::tap_network() {
  if (interceptions_.empty() && !share_watch_) world_.network().add_tap(*this);
}

void Interceptor::watch_share_groups() {
  tap_network();
  if (!share_watch_) share_watch_.emplace(history_);
}

Interception& Interceptor::arm(Interception interception) {
  tap_network();
  return interceptions_.emplace_back(std::move(interception));
}

void Interceptor::disarm_endless() {
  for (Interception& interception : interceptions_) {
    if (!interception.spec.times) interception.armed = false;
  }
}

sim::Tap::Verdict Interceptor::inspect(const Passage& passage, sim::Bytes& bytes) {
  const bool is_watched = share_watch_ && passage.port == broker::broker_port;
  if (is_watched && !passage.to_server) share_watch_->see(passage, bytes);
  const Verdict verdict = interceptions_.empty() ? Verdict{} : interfere(passage, bytes);
  if (is_watched && passage.to_server && !verdict.hang) share_watch_->see(passage, bytes);
  return verdict;
}

// The rpc layer sends each frame in one piece.
sim::Tap::Verdict Interceptor::interfere(const Passage& passage, sim::Bytes& bytes) {
  // Programs also talk to databases, and to each other.
  const bool is_kafka = passage.port == broker::broker_port || passage.port == broker::controller_port;
  if (!is_kafka || bytes.size() < 2 * size_bytes) return {};
  try {
    if (passage.to_server) return inspect_request(passage, bytes);
  } catch (const protocol::MalformedMessage&) {
    return {};
  }
  if (response_fates_.empty()) return {};
  const auto fate =
      response_fates_.extract({passage.connection_id, protocol::load_big_endian<int32_t>(bytes.data() + size_bytes)});
  if (!fate) return {};
  if (!fate.mapped().replacement.empty()) bytes = fate.mapped().replacement;
  return fate.mapped().verdict;
}

sim::Tap::Verdict Interceptor::inspect_request(const Passage& passage, sim::Bytes& frame) {
  const auto api = static_cast<protocol::ApiKey>(protocol::load_big_endian<int16_t>(frame.data() + size_bytes));
  // Following the metadata log uses Fetch too, but is taken only where the step names that controller.
  const bool follows_metadata = api == protocol::ApiKey::fetch && passage.port == broker::controller_port;
  Interception* taker = nullptr;
  for (Interception& each : interceptions_) {
    if (!each.armed || each.spec.api != api || !includes(each.from, passage.client) ||
        !includes(each.to, passage.server)) {
      continue;
    }
    if (follows_metadata && each.to.empty()) continue;
    if (++each.matched >= each.spec.nth && !taker) taker = &each;
  }
  if (!taker) return {};
  if (++taker->hits == taker->spec.times) taker->armed = false;
  if (taker->hits <= hits_told) tell(*taker, passage);

  protocol::Reader reader{frame.slice(size_bytes, std::dynamic_extent)};
  const protocol::RequestHeader header = protocol::read_request_header(reader);
  const std::pair request{passage.connection_id, header.correlation_id};
  switch (taker->spec.action) {
    case Intercept::Action::drop_request: return {.hang = true};
    case Intercept::Action::delay: return {.delay = taker->spec.delay};
    case Intercept::Action::drop_response: response_fates_[request] = {{.hang = true}}; return {};
    case Intercept::Action::delay_response: response_fates_[request] = {{.delay = taker->spec.delay}}; return {};
    case Intercept::Action::error: break;
  }
  sim::ByteBuffer refusal;
  protocol::Writer writer{refusal};
  if (!protocol::write_error_reply(writer, header, reader, taker->spec.error)) {
    // With acks=0 a broker can only refuse by closing the connection, which it does for a frame of impossible size.
    writer.int32(-1);
    frame = refusal.freeze();
    return {};
  }
  // The server gets a harmless request in its place, so that the refusal keeps its turn among the responses.
  sim::ByteBuffer harmless = protocol::begin_request(protocol::ApiKey::api_versions, 0, header.correlation_id, "");
  frame = protocol::finish_frame(harmless);
  response_fates_[request] = {{}, refusal.freeze()};
  return {};
}

void Interceptor::tell(const Interception& interception, const Passage& passage) {
  history_.note(fmt::format("{} request {} from {} to {} {}", protocol::api_info(interception.spec.api).name,
                            interception.matched, world_.host(passage.client).name(),
                            world_.host(passage.server).name(), fate_of(interception.spec)));
}

}  // namespace klamm::world
