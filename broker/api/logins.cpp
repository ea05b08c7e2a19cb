#include "broker/api/logins.h"

#include <map>

#include "broker/metadata/cluster_link.h"
#include "broker/security/scram_users.h"

namespace klamm::broker {

protocol::SaslHandshakeResponse handle(Broker&, const RequestContext&, const protocol::SaslHandshakeRequest&) {
  return {.error_code = protocol::ErrorCode::illegal_sasl_state};
}

protocol::SaslAuthenticateResponse handle(Broker&, const RequestContext&, const protocol::SaslAuthenticateRequest&) {
  return {.error_code = protocol::ErrorCode::illegal_sasl_state,
          .error_message = "SaslAuthenticate request received after successful authentication"};
}

protocol::DescribeUserScramCredentialsResponse handle(Broker& broker, const RequestContext&,
                                                      const protocol::DescribeUserScramCredentialsRequest& request) {
  const MetadataImage& image = broker.cluster->image();
  const bool asks_for_all = !request.users || request.users->empty();
  std::map<std::string, int> mentions;
  if (asks_for_all) {
    for (const protocol::User& user : broker.config.security.users) mentions[user.name] = 1;
    for (const auto& [key, record] : image.scram_records()) mentions[record.user] = 1;
  } else {
    for (const auto& user : *request.users) ++mentions[user.name];
  }

  protocol::DescribeUserScramCredentialsResponse response{.error_message = ""};
  for (const auto& [user, count] : mentions) {
    protocol::DescribeUserScramCredentialsResponse::Result result{.user = user, .error_message = ""};
    for (const protocol::Scram mechanism : protocol::all_scrams) {
      const auto credentials = scram_credentials(broker.config.security, image, user, mechanism);
      if (count == 1 && !credentials.empty())
        result.credential_infos.push_back({static_cast<int8_t>(mechanism), credentials.front().iterations});
    }
    if (count > 1) {
      result.error_code = protocol::ErrorCode::duplicate_resource;
      result.error_message = "Cannot describe SCRAM credentials for the same user twice in a single request: " + user;
    } else if (result.credential_infos.empty()) {
      if (asks_for_all) continue;
      result.error_code = protocol::ErrorCode::resource_not_found;
      result.error_message = "Attempt to describe a user credential that does not exist: " + user;
    }
    response.results.push_back(std::move(result));
  }
  return response;
}

}  // namespace klamm::broker
