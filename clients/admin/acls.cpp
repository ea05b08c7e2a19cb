// The admin client's call on access rules.
#include "clients/admin/admin.h"
#include "clients/admin/session.h"
#include "protocol/messages/create_acls.h"

namespace klamm::clients {

void Admin::create_acls(const std::vector<protocol::Acl>& acls) {
  protocol::CreateAclsRequest request;
  for (const protocol::Acl& acl : acls) {
    request.creations.push_back({static_cast<int8_t>(acl.resource), acl.name, static_cast<int8_t>(acl.pattern),
                                 acl.principal, acl.host, static_cast<int8_t>(acl.operation),
                                 static_cast<int8_t>(acl.permission)});
  }
  session_->keep_trying([&] {
    const auto response = session_->call_any(request);
    return response ? first_error(response->results) : unanswered;
  });
}

}  // namespace klamm::clients
