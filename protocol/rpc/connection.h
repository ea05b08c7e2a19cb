// The calling side of one connection: pipelined, and never blocking. Timeouts are its owner's business.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "protocol/rpc/framing.h"
#include "sim/host.h"

namespace klamm::protocol {

class Rules;

struct ConnectionOptions {
  std::string client_id;
  // With rules, the connection first asks for ApiVersions, and speaks the newest version that both sides know.
  // Without, as between brokers and controllers, it speaks the codec's newest. They must outlive it.
  const Rules* rules = nullptr;
  size_t send_buffer_bytes = 131072;
  size_t receive_buffer_bytes = 65536;
};

struct Reply {
  ApiKey api;
  int16_t version;
  int32_t correlation_id;
  sim::Bytes body;

  template <class Response>
  Response as() const {
    Reader reader{body};
    return decode<Response>(reader, version);
  }
};

struct FinalizedLevel {
  int16_t level = 0;
  int64_t epoch = -1;
};

class Connection {
 public:
  enum class State : uint8_t {
    connecting,
    negotiating,  // connected, and waiting for ApiVersions
    ready,
    closed,  // refused, reset, or ended by the peer; make a new connection
  };

  // `wake` is notified whenever `advance` or `receive` may have news. It must outlive the connection.
  Connection(sim::Host& host, const sim::Address& address, const ConnectionOptions& options, sim::Signal& wake);

  // Carries the handshake forward, and notices a close. Replies that came before it can be received first.
  State advance();
  int64_t id() const { return id_; }
  // The version that `send` uses, or -1 if the peer lacks the API. Known once ready.
  int16_t version(ApiKey api) const;
  // The cluster's transaction.version as the peer knew it, and how new that knowledge was. Known once ready.
  FinalizedLevel transaction_version() const { return transaction_version_; }
  // Requests sent and not yet answered.
  size_t in_flight() const { return awaited_.size(); }
  // Whether the socket has taken all that was sent; Java sends nothing more until it has.
  bool flushed() const { return socket_.flushed(); }
  int32_t next_correlation_id() const { return next_correlation_id_; }

  // Returns the correlation id. Only a Produce with acks=0 expects no reply.
  template <class Request>
  int32_t send(const Request& request, bool expects_reply = true) {
    return send_version(request, version(Request::api), expects_reply);
  }
  template <class Request>
  int32_t send_version(const Request& request, int16_t version, bool expects_reply = true) {
    return send_frame(
        finish_frame(begin_request(Request::api, version, next_correlation_id_, client_id_), request, version),
        Request::api, version, expects_reply);
  }
  // For a request encoded earlier, without its header.
  int32_t send_encoded(ApiKey api, int16_t version, sim::ByteSpan body, bool expects_reply = true);

  // The next reply, if it has come. Replies come in the order of their requests.
  std::optional<Reply> receive();

 private:
  struct Awaited {
    ApiKey api;
    int16_t version;
    int32_t correlation_id;
  };

  int32_t send_frame(sim::Bytes frame, ApiKey api, int16_t version, bool expects_reply);
  std::optional<Reply> next_reply();
  void ask_versions(int16_t version);
  void negotiate();

  sim::Socket socket_;
  int64_t id_;
  std::string client_id_;
  const Rules* rules_;
  State state_ = State::connecting;
  FrameReader frames_;
  std::deque<Awaited> awaited_;
  int32_t next_correlation_id_ = 0;
  // Indexed by API key; empty unless negotiated.
  std::vector<int16_t> versions_;
  FinalizedLevel transaction_version_;
};

}  // namespace klamm::protocol
