// The answering side: a fiber for each connection, which serves one request at a time, as Kafka does.
#pragma once

#include <functional>
#include <list>

#include "protocol/rpc/framing.h"
#include "sim/host.h"

namespace klamm::protocol {

struct Incoming {
  RequestHeader header;
  sim::Bytes body;
  int64_t connection_id;
  sim::HostId peer;
  // "User:shop", "User:CN=shop" or "User:ANONYMOUS". Empty for Klamm's own hosts, which may do anything.
  std::string_view principal{};

  // Sets the header and the body. Throws MalformedMessage, also for an API or a version that the codec lacks.
  void read(sim::Bytes frame);

  // Throws MalformedMessage, which closes the connection.
  template <class Request>
  Request as() const {
    Reader reader{body};
    return decode<Request>(reader, header.version);
  }
  // The frame that answers it.
  template <class Response>
  sim::Bytes reply(const Response& response) const {
    return finish_frame(begin_response(header), response, header.version);
  }
  sim::Bytes reply_encoded(sim::ByteSpan response) const;
};

// What to do after a request. A frame converts to it.
struct Answer {
  Answer(sim::Bytes response_frame) : frame(std::move(response_frame)) {}
  // acks=0
  static Answer none() { return {sim::Bytes{}}; }
  static Answer close_connection() {
    Answer answer = none();
    answer.close = true;
    return answer;
  }

  sim::Bytes frame;
  bool close = false;  // after any frame
};

// Stands between one connection and the handler.
class Authenticator {
 public:
  virtual ~Authenticator() = default;

  // Sees each frame first, and may block. Without an answer the frame goes on to the handler.
  virtual std::optional<Answer> screen(const sim::Bytes& frame) = 0;
  virtual std::string_view principal() const = 0;
};

struct ServerOptions {
  int32_t port = 0;
  size_t max_request_bytes = 104857600;
  sim::Duration max_idle = 600s;
  // Told of each connection that ends while the server lives. It must not block.
  std::function<void(int64_t connection_id)> on_close = {};
  // If set, it is asked for each connection of a real client.
  std::function<std::unique_ptr<Authenticator>(const sim::Socket&)> authenticator{};
};

// Listens while it exists. Destroying it unwinds its handlers and closes its connections, so declare it
// after everything that they use.
class Server {
 public:
  // May block. It sees only APIs and versions that the codec knows, and ApiVersions of any version.
  using Handler = std::function<Answer(const Incoming&)>;

  Server(sim::Host& host, ServerOptions options, Handler handler);

 private:
  struct Session {
    sim::Socket socket;
    sim::Task task;
  };

  void accept();
  void serve(sim::Socket accepted);
  Answer answer(Incoming& request, sim::Bytes frame, Authenticator* authenticator);

  sim::Host& host_;
  ServerOptions options_;
  Handler handler_;
  sim::Listener listener_;
  std::list<Session> sessions_;
  sim::Task acceptor_;
};

}  // namespace klamm::protocol
