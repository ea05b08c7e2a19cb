// The requests of SASL that reach a handler, and those about SCRAM's users.
#pragma once

#include "broker/api/request_context.h"
#include "broker/broker.h"
#include "protocol/messages/describe_user_scram_credentials.h"
#include "protocol/messages/sasl_authenticate.h"
#include "protocol/messages/sasl_handshake.h"

namespace klamm::broker {

// These two come on a connection that needs no login, or has had it.
protocol::SaslHandshakeResponse handle(Broker&, const RequestContext&, const protocol::SaslHandshakeRequest&);
protocol::SaslAuthenticateResponse handle(Broker&, const RequestContext&, const protocol::SaslAuthenticateRequest&);

protocol::DescribeUserScramCredentialsResponse handle(Broker&, const RequestContext&,
                                                      const protocol::DescribeUserScramCredentialsRequest&);

}  // namespace klamm::broker
