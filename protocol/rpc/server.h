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
  bool close = false;
};

struct ServerOptions {
  int32_t port = 0;
  size_t max_request_bytes = 104857600;
  sim::Duration max_idle = 600s;
  // Told of each connection that ends while the server lives. It must not block.
  std::function<void(int64_t connection_id)> on_close = {};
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

  sim::Host& host_;
  ServerOptions options_;
  Handler handler_;
  sim::Listener listener_;
  std::list<Session> sessions_;
  sim::Task acceptor_;
};

}  // namespace klamm::protocol
