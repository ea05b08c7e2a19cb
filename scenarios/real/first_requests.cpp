#include "scenarios/real/first_requests.h"

#include "check/wire/frame_cutter.h"
#include "protocol/codec.h"
#include "protocol/messages/init_producer_id.h"
#include "protocol/rpc/channel.h"
#include "scenarios/real/properties.h"
#include "sim/socket.h"

namespace klamm::real {
namespace {

void write_buffer(protocol::Writer& writer, std::string_view text) {
  writer.int32(static_cast<int32_t>(text.size()));
  writer.raw(text);
}

sim::Bytes frame_of(const std::function<void(protocol::Writer&)>& write) {
  sim::ByteBuffer buffer;
  protocol::Writer writer{buffer};
  const size_t frame = writer.begin_frame();
  write(writer);
  writer.end_frame(frame);
  return buffer.freeze();
}

sim::Bytes connect_request() {
  constexpr int32_t session_timeout_ms = 2000;
  constexpr size_t password_bytes = 16;
  return frame_of([](protocol::Writer& writer) {
    writer.int32(0);  // the protocol's version
    writer.int64(0);  // the last change seen
    writer.int32(session_timeout_ms);
    writer.int64(0);  // no session yet
    write_buffer(writer, std::string(password_bytes, '\0'));
    writer.int8(0);  // not read-only
  });
}

sim::Bytes create_request(int32_t serial, std::string_view path, std::string_view data) {
  constexpr int32_t create = 1;
  constexpr int32_t all_rights = 31;
  return frame_of([&](protocol::Writer& writer) {
    writer.int32(serial);
    writer.int32(create);
    write_buffer(writer, path);
    write_buffer(writer, data);
    writer.int32(1);
    writer.int32(all_rights);
    write_buffer(writer, "world");
    write_buffer(writer, "anyone");
    writer.int32(0);  // persistent
  });
}

// False if the server is not ready.
bool try_to_store(sim::Host& host, std::string_view id) {
  constexpr size_t longest_answer = 1024;
  sim::Signal changed{host};
  sim::Socket socket = host.connect({host.name(), zookeeper_port});
  socket.notify(&changed);
  while (socket.state() == sim::SocketState::connecting) changed.wait();
  wire::FrameCutter cutter{longest_answer};
  for (const sim::Bytes& request :
       {connect_request(), create_request(1, "/cluster", ""),
        create_request(2, "/cluster/id", fmt::format(R"({{"version":"1","id":"{}"}})", id))}) {
    socket.send(request);
    for (sim::Bytes piece; !cutter.cut(piece);) {
      piece = socket.receive();
      if (piece.empty() && socket.state() != sim::SocketState::open) return false;
      if (piece.empty()) changed.wait();
    }
  }
  return true;
}

}  // namespace

void store_cluster_id(sim::Host& zookeeper, std::string_view id) {
  while (!try_to_store(zookeeper, id)) zookeeper.sleep(100ms);
}

void fetch_producer_ids(sim::Host& broker, const protocol::Rules& rules) {
  protocol::Channel channel{broker, {broker.name(), broker_port}, {.client_id = "klamm", .rules = &rules}};
  while (true) {
    const auto response = channel.call(protocol::InitProducerIdRequest{}, 30s);
    if (response && response->error_code == protocol::ErrorCode::none) return;
    broker.sleep(200ms);
  }
}

}  // namespace klamm::real
