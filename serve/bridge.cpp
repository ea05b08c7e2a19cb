#include "serve/bridge.h"

#include "broker/node.h"
#include "check/wire/frame_cutter.h"
#include "protocol/headers.h"
#include "scenarios/model/group_protocol.h"

namespace klamm::serve {
namespace {

using protocol::ApiKey;
using sim::SocketState;

// What the kernel at the client's end takes before the real socket is left unread.
constexpr size_t link_buffer_bytes = size_t{8} << 20;

}  // namespace

struct Bridge::Link {
  Link(Bridge& bridge, int64_t connection, const Destination& destination)
      : id(connection),
        to(destination),
        cluster(bridge.simulation_.cluster(destination.cluster)),
        frames(destination.max_request_bytes),
        stall(bridge.world_, sim::TimerKind::background, [&bridge, this] { bridge.end(*this, Output::Kind::close); }) {}

  int64_t id;
  Destination to;
  const world::Cluster& cluster;
  std::string principal{protocol::anonymous_principal};
  wire::FrameCutter frames;
  // Until a request is whole the broker has seen nothing of it, so its idle timeout is kept here.
  sim::Timer stall;
  std::vector<sim::Bytes> unsent;
  size_t unsent_bytes = 0;
  bool has_ended = false;  // on the real side
  sim::Host* client = nullptr;
  std::optional<sim::Signal> news;
  sim::Socket socket;
  sim::Task task;
};

Bridge::Bridge(world::Simulation& simulation, RealClients& clients, wire::WireTap& tap, scenarios::LoginWatch& logins,
               Outputs& outputs, std::function<void()> on_work)
    : simulation_(simulation),
      clients_(clients),
      tap_(tap),
      logins_(logins),
      outputs_(outputs),
      on_work_(std::move(on_work)) {}

Bridge::~Bridge() = default;

void Bridge::connect(int64_t connection, const Destination& destination) {
  const auto [entry, is_new] = links_.try_emplace(connection);
  if (!is_new) return;
  entry->second = std::make_unique<Link>(*this, connection, destination);
  entry->second->stall.arm(destination.max_idle);
}

void Bridge::take(int64_t connection, sim::Bytes bytes) {
  const auto found = links_.find(connection);
  if (found == links_.end() || found->second->has_ended) return;
  Link& link = *found->second;
  try {
    while (std::optional<sim::Bytes> frame = link.frames.cut(bytes)) {
      link.stall.cancel();
      pass_on(link, std::move(*frame));
    }
    if (link.frames.is_midway() && !link.stall.armed()) link.stall.arm(link.to.max_idle);
  } catch (const protocol::MalformedMessage&) {
    end(link, Output::Kind::close);
  }
}

void Bridge::certify(int64_t connection, std::string_view principal) {
  if (const auto found = links_.find(connection); found != links_.end() && !principal.empty())
    found->second->principal = principal;
}

void Bridge::note_refusal(int64_t connection, protocol::events::LoginFault fault, const std::string& client_id) {
  const auto found = links_.find(connection);
  if (found == links_.end()) return;
  const Link& link = *found->second;
  logins_.turned_away(link.client != nullptr ? link.client->name() : client_id, link.cluster, fault);
}

void Bridge::pass_on(Link& link, sim::Bytes frame) {
  protocol::Reader reader{frame};
  reader.int32();
  // After SaslHandshake 0, a token has no header.
  const bool may_be_token = link.news && link.cluster.security().has_sasl();
  protocol::RequestHeader header{ApiKey::sasl_authenticate};
  if (!may_be_token) header = protocol::read_request_header(reader);
  if (may_be_token && reader.remaining() >= sizeof(ApiKey)) header.api = static_cast<ApiKey>(reader.int16());
  if (!link.news) {
    sim::Host& client = clients_.connecting(header.client_id);
    link.client = &client;
    link.socket = client.connect({link.to.broker, broker::broker_port});
    link.socket.identify(link.principal);
    link.socket.set_buffer_sizes(link_buffer_bytes, link_buffer_bytes);
    link.socket.notify(&link.news.emplace(client));
    tap_.opened(client, link.socket, link.to.cluster_id);
    link.task = client.spawn([this, &link] { relay(link); });
  }
  if (header.api == ApiKey::produce || header.api == ApiKey::join_group || scenarios::is_joining_heartbeat(header.api))
    on_work_();
  logins_.requested(*link.client, link.cluster, header.api);
  tap_.sent(link.socket.connection_id(), frame);
  link.unsent_bytes += frame.size();
  link.unsent.push_back(std::move(frame));
  link.news->notify();
}

void Bridge::relay(Link& link) {
  sim::Socket& socket = link.socket;
  const auto is_alive = [&] { return socket.state() == SocketState::open; };
  while (socket.state() == SocketState::connecting) link.news->wait();
  try {
    while (true) {
      link.unsent_bytes = 0;
      for (sim::Bytes& frame : std::exchange(link.unsent, {})) socket.send(std::move(frame));
      for (sim::Bytes frame; !(frame = socket.receive()).empty() && !link.has_ended;) {
        outputs_.push_back({Output::Kind::bytes, link.id, frame});
        tap_.received(socket.connection_id(), frame);
      }
      if (!is_alive() || (link.has_ended && socket.flushed())) break;
      link.news->wait();
    }
    end(link, socket.state() == SocketState::ended ? Output::Kind::close : Output::Kind::reset);
  } catch (const protocol::MalformedMessage&) {
    // An `intercept` had to read the request.
    end(link, Output::Kind::close);
  }
  link.task.detach();
  const int64_t id = link.id;
  links_.erase(id);
}

// What the client has sent still goes to the broker.
void Bridge::end(Link& link, std::optional<Output::Kind> notice) {
  if (std::exchange(link.has_ended, true)) return;
  const int64_t id = link.id;
  if (notice) outputs_.push_back({*notice, id});
  if (!link.news) {
    links_.erase(id);
    return;
  }
  tap_.closed(link.socket.connection_id());
  link.news->notify();
}

void Bridge::hang_up(int64_t connection) {
  if (const auto found = links_.find(connection); found != links_.end()) end(*found->second, std::nullopt);
}

void Bridge::hang_up_all() {
  for (auto next = links_.begin(); next != links_.end();) end(*(next++)->second, Output::Kind::reset);
}

bool Bridge::is_congested(int64_t connection) const {
  const auto found = links_.find(connection);
  return found != links_.end() && (found->second->unsent_bytes > link_buffer_bytes || !found->second->socket.flushed());
}

}  // namespace klamm::serve
