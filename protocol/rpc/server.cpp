#include "protocol/rpc/server.h"

namespace klamm::protocol {

sim::Bytes Incoming::reply_encoded(sim::ByteSpan response) const {
  sim::ByteBuffer frame = begin_response(header);
  frame.append(response);
  return finish_frame(frame);
}

Server::Server(sim::Host& host, ServerOptions options, Handler handler)
    : host_(host),
      options_(std::move(options)),
      handler_(std::move(handler)),
      listener_(host, options_.port),
      acceptor_(host.spawn([this] { accept(); })) {}

void Server::accept() {
  while (true) {
    sim::Socket socket = listener_.accept();
    const auto session = sessions_.insert(sessions_.end(), Session{std::move(socket)});
    session->task = host_.spawn([this, session] {
      const int64_t connection_id = session->socket.connection_id();
      try {
        serve(std::move(session->socket));
      } catch (const MalformedMessage& error) {
        host_.log(sim::LogLevel::warn, "closing a connection: {}", error.what());
      }
      if (options_.on_close) options_.on_close(connection_id);
      session->task.detach();
      sessions_.erase(session);
    });
  }
}

void Server::serve(sim::Socket accepted) {
  sim::Signal activity{host_};
  // Declared after its signal, so that it closes first.
  sim::Socket socket = std::move(accepted);
  socket.notify(&activity);
  FrameReader frames{options_.max_request_bytes};
  Incoming request{.connection_id = socket.connection_id(), .peer = socket.peer()};
  while (socket.state() == sim::SocketState::open) {
    std::optional<sim::Bytes> frame = socket.flushed() ? frames.next(socket) : std::nullopt;
    if (!frame) {
      if (!activity.wait_for(options_.max_idle, sim::TimerKind::background)) return;
      continue;
    }
    Reader reader{std::move(*frame)};
    request.header = read_request_header(reader);
    request.body = reader.rest();
    const ApiKey api = request.header.api;
    if (api != ApiKey::api_versions && !api_info(api).supports(request.header.version)) {
      throw_malformed("unknown request or version");
    }
    Answer answer = handler_(request);
    if (answer.close) return;
    socket.send(std::move(answer.frame));
  }
}

}  // namespace klamm::protocol
