#include "broker/api/dispatch.h"

#include "broker/access/admin_guards.h"
#include "broker/access/group_guards.h"
#include "broker/access/record_guards.h"
#include "broker/api/all_handlers.h"
#include "broker/api/feature_offer.h"
#include "protocol/all_messages.h"

namespace klamm::broker {
namespace {

using protocol::Answer;
using protocol::ApiKey;
using protocol::ApiVersionsRequest;
using protocol::ApiVersionsResponse;
using protocol::ErrorCode;
using protocol::Incoming;
using protocol::ProduceRequest;

constexpr int16_t api_versions_names_broker_since = 5;

template <class Request>
concept Handled = requires(Broker& broker, const RequestContext& context, const Request& request) {
  handle(broker, context, request);
};

template <class Request>
typename Request::Response respond(Broker& broker, const Incoming& incoming, const Request& request) {
  const RequestContext context{incoming.header, incoming.connection_id, incoming.principal};
  if (context.principal.empty() || !has_authorizer(broker.config)) return handle(broker, context, request);
  return guards::guard(Authorizer{broker, context}, request);
}

template <class Request>
Answer serve(Broker& broker, const Incoming& incoming) {
  if constexpr (Handled<Request>) {
    return incoming.reply(respond(broker, incoming, incoming.as<Request>()));
  } else {
    return Answer::close_connection();
  }
}

// With acks=0 there is no response, so closing the connection is the only way to tell of an error.
template <>
Answer serve<ProduceRequest>(Broker& broker, const Incoming& incoming) {
  const auto request = incoming.as<ProduceRequest>();
  const protocol::ProduceResponse response = respond(broker, incoming, request);
  if (request.acks != 0) return incoming.reply(response);
  for (const auto& topic : response.responses) {
    for (const auto& answer : topic.partition_responses) {
      if (answer.error_code != ErrorCode::none) return Answer::close_connection();
    }
  }
  return Answer::none();
}

// KIP-1242: a client whose metadata is of another cluster or node must start again from its bootstrap servers.
ErrorCode check_addressee(const Broker& broker, const ApiVersionsRequest& request) {
  if (request.cluster_id.has_value() != (request.node_id != protocol::no_node)) return ErrorCode::invalid_request;
  const bool is_meant =
      !request.cluster_id || (*request.cluster_id == broker.config.cluster_id && request.node_id == broker.id());
  return is_meant ? ErrorCode::none : ErrorCode::rebootstrap_required;
}

// Clients are offered what the broker's release had. Other brokers do not ask, and speak the codec's newest.
template <>
Answer serve<ApiVersionsRequest>(Broker& broker, const Incoming& incoming) {
  ApiVersionsResponse response;
  response.api_keys.reserve(protocol::all_apis().size());
  const auto offer = [&](ApiKey api) {
    // KAFKA-18659: librdkafka compresses only for a broker that offers Produce 0, so Kafka offers it and refuses it.
    const int16_t oldest = api == ApiKey::produce ? int16_t{0} : protocol::api_info(api).min_version;
    const int16_t newest = broker.config.rules.max_version(api);
    if (newest >= oldest) response.api_keys.push_back({static_cast<int16_t>(api), oldest, newest});
  };
#define KLAMM_OFFER(enumerator, name, ...) \
  if (Handled<protocol::name##Request> || ApiKey::enumerator == ApiKey::api_versions) offer(ApiKey::enumerator);
  KLAMM_APIS(KLAMM_OFFER)
#undef KLAMM_OFFER

  const int16_t version = incoming.header.version;
  const bool names_broker = version >= api_versions_names_broker_since;
  if (version < 0 || (names_broker && version > broker.config.rules.max_version(ApiKey::api_versions))) {
    // KIP-511: in version 0, which every client can read.
    response.error_code = ErrorCode::unsupported_version;
    const protocol::RequestHeader oldest{ApiKey::api_versions, 0, incoming.header.correlation_id};
    return protocol::finish_frame(protocol::begin_response(oldest), response, oldest.version);
  }
  if (names_broker) {
    const ErrorCode error = check_addressee(broker, incoming.as<ApiVersionsRequest>());
    if (error != ErrorCode::none) return incoming.reply(ApiVersionsResponse{.error_code = error});
  }
  offer_features(broker, version, response);
  return incoming.reply(response);
}

}  // namespace

Answer dispatch(Broker& broker, const Incoming& incoming) {
  switch (incoming.header.api) {
#define KLAMM_CASE(enumerator, name, ...) \
  case ApiKey::enumerator: return serve<protocol::name##Request>(broker, incoming);
    KLAMM_APIS(KLAMM_CASE)
#undef KLAMM_CASE
  }
  return Answer::close_connection();
}

}  // namespace klamm::broker
