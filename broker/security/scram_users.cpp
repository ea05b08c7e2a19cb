#include "broker/security/scram_users.h"

namespace klamm::broker {

std::vector<protocol::ScramCredential> scram_credentials(const protocol::Security& security, const MetadataImage& image,
                                                         const std::string& user, protocol::Scram mechanism) {
  if (const auto changed = image.scram_records().find({user, mechanism}); changed != image.scram_records().end()) {
    const protocol::ScramCredential& credential = changed->second.credential;
    return credential.iterations > 0 ? std::vector{credential} : std::vector<protocol::ScramCredential>{};
  }
  const protocol::User* stated = security.find_user(user);
  if (stated == nullptr) return {};
  std::vector credentials{credential_in(stated->hash, user, mechanism)};
  if (!stated->stand_in.empty()) credentials.push_back(credential_in(stated->stand_in_hash, user, mechanism));
  return credentials;
}

}  // namespace klamm::broker
