#include "protocol/rpc/server.h"

namespace klamm::protocol {

void Incoming::read(sim::Bytes frame) {
  Reader reader{std::move(frame)};
  header = read_request_header(reader);
  body = reader.rest();
  if (header.api != ApiKey::api_versions && !api_info(header.api).supports(header.version))
    throw_malformed("unknown request or version");
}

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
  std::unique_ptr<Authenticator> authenticator;
  bool is_first = true;
  while (socket.state() == sim::SocketState::open) {
    std::optional<sim::Bytes> frame = socket.flushed() ? frames.next(socket) : std::nullopt;
    if (!frame) {
      if (!activity.wait_for(options_.max_idle, sim::TimerKind::background)) return;
      continue;
    }
    if (std::exchange(is_first, false)) {
      request.principal = socket.client_identity();
      if (options_.authenticator && !request.principal.empty()) authenticator = options_.authenticator(socket);
    }
    Answer given = answer(request, std::move(*frame), authenticator.get());
    socket.send(std::move(given.frame));
    if (given.close) return;
  }
}

Answer Server::answer(Incoming& request, sim::Bytes frame, Authenticator* authenticator) {
  if (authenticator) {
    if (std::optional<Answer> own = authenticator->screen(frame)) return std::move(*own);
    request.principal = authenticator->principal();
  }
  request.read(std::move(frame));
  return handler_(request);
}

}  // namespace klamm::protocol
