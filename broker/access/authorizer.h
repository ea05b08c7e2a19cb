// Kafka's StandardAuthorizer, for the principal of one request.
#pragma once

#include <string_view>

#include "broker/api/request_context.h"
#include "broker/broker.h"
#include "protocol/errors.h"
#include "protocol/security/acl.h"

namespace klamm::broker {

struct Action {
  protocol::AclOperation operation;
  protocol::AclResource resource = protocol::AclResource::cluster;
  std::string_view name = protocol::acl_cluster_name;

  // What a client that may not is told.
  protocol::ErrorCode denial() const;
};

bool has_authorizer(const NodeConfig& config);

class Authorizer {
 public:
  Authorizer(Broker& broker, const RequestContext& context);

  // A denial is told in the story, unless it is asked quietly, as for what a list leaves out.
  bool allows(const Action& action) const;
  bool allows_quietly(const Action& action) const;
  // KIP-679: whoever may write to some topic may have a producer id.
  bool allows_writing_somewhere() const;
  // One bit for each that is allowed.
  int32_t operations_on(protocol::AclResource resource, std::string_view name) const;

  Broker& broker() const { return broker_; }
  const RequestContext& context() const { return context_; }

 private:
  bool applies(const protocol::Acl& acl, protocol::AclOperation operation) const;

  Broker& broker_;
  const RequestContext& context_;
  bool is_super_user_;
};

}  // namespace klamm::broker
