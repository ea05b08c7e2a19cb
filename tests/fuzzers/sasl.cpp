// Any tokens in a login by PLAIN, SCRAM or OAUTHBEARER: they may close that connection, and must leave the cluster and
// the checker standing.
#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>

#include "protocol/messages/sasl_authenticate.h"
#include "protocol/messages/sasl_handshake.h"
#include "protocol/rpc/framing.h"
#include "protocol/security/login_filter.h"
#include "scenarios/file/reader.h"
#include "serve/session.h"

// The first byte chooses the mechanism with its two lowest bits, and with the next whether tokens are bare. The one
// after leaves the filter out, as a recording can. Tokens follow, each after its length in one byte.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace klamm;
  using Kind = serve::Input::Kind;
  if (size == 0) return 0;
  constexpr std::string_view mechanisms[] = {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"};
  const std::string mechanism{mechanisms[data[0] % std::size(mechanisms)]};
  const bool are_bare = (data[0] & 4) != 0;
  const bool is_filtered = (data[0] & 8) == 0;

  static const scenarios::Scenario scenario =
      scenarios::read_scenario(
          "{cluster: {brokers: 1, security: {protocol: SASL_PLAINTEXT, users: {shop: secret}}, "
          "config: {connection.failed.authentication.delay.ms: 0}}}",
          "fuzz", {.served = true})
          .scenario;
  serve::Session session{scenario, {.address_of = [](size_t) { return sim::Address{"localhost", 1}; }}};
  protocol::LoginFilter filter{scenario.clusters.front().security, scenario.clusters.front().settings};
  constexpr int64_t connection = 1;
  const auto send = [&](const sim::Bytes& frame) {
    session.apply({Kind::bytes, session.now(), connection, 0, is_filtered ? filter.pass(frame.span()) : frame});
    session.advance(session.now() + 1ms);
  };
  const auto framed = []<class Request>(const Request& request, int16_t version) {
    return protocol::finish_frame(protocol::begin_request(Request::api, version, 0, "fuzz"), request, version);
  };

  session.apply({Kind::connect, session.now(), connection});
  try {
    send(framed(protocol::SaslHandshakeRequest{mechanism}, are_bare ? 0 : 1));
    for (sim::ByteSpan rest{data + 1, size - 1}; !rest.empty();) {
      const sim::Bytes token = sim::Bytes::copy_of(rest.subspan(1, std::min<size_t>(rest.front(), rest.size() - 1)));
      rest = rest.subspan(1 + token.size());
      send(are_bare ? protocol::bare_frame(token.text()) : framed(protocol::SaslAuthenticateRequest{token}, 2));
    }
  } catch (const protocol::MalformedMessage&) {
    session.apply({Kind::hang_up, session.now(), connection});
  }
  session.apply({Kind::inspect, session.now()});
  return 0;
}
