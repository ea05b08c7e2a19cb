#include "serve/bridge.h"

#include "broker/node.h"
#include "check/wire/frame_cutter.h"
#include "protocol/headers.h"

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
        frames(destination.max_request_bytes),
        stall(bridge.world_, sim::TimerKind::background, [&bridge, this] { bridge.end(*this, Output::Kind::close); }) {}

  int64_t id;
  Destination to;
  wire::FrameCutter frames;
  // Until a request is whole the broker has seen nothing of it, so its idle timeout is kept here.
  sim::Timer stall;
  std::vector<sim::Bytes> unsent;
  size_t unsent_bytes = 0;
  bool has_ended = false;  // on the real side
  std::optional<sim::Signal> news;
  sim::Socket socket;
  sim::Task task;
};

Bridge::Bridge(sim::World& world, RealClients& clients, wire::WireTap& tap, Outputs& outputs,
               std::function<void()> on_work)
    : world_(world), clients_(clients), tap_(tap), outputs_(outputs), on_work_(std::move(on_work)) {}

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

void Bridge::pass_on(Link& link, sim::Bytes frame) {
  protocol::Reader reader{frame};
  reader.int32();
  const protocol::RequestHeader header = protocol::read_request_header(reader);
  if (!link.news) {
    sim::Host& client = clients_.connecting(header.client_id);
    link.socket = client.connect({link.to.broker, broker::broker_port});
    link.socket.set_buffer_sizes(link_buffer_bytes, link_buffer_bytes);
    link.socket.notify(&link.news.emplace(client));
    tap_.opened(client, link.socket, link.to.cluster_id);
    link.task = client.spawn([this, &link] { relay(link); });
  }
  if (header.api == ApiKey::produce || header.api == ApiKey::join_group ||
      header.api == ApiKey::consumer_group_heartbeat)
    on_work_();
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
