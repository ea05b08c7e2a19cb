// Who has SCRAM credentials: the users that the cluster was set up with, as the metadata log has changed them since.
#pragma once

#include "broker/metadata/image.h"
#include "protocol/security/security.h"

namespace klamm::broker {

// None if it has none. A user with a stand-in has two, with one salt.
std::vector<protocol::ScramCredential> scram_credentials(const protocol::Security& security, const MetadataImage& image,
                                                         const std::string& user, protocol::Scram mechanism);

}  // namespace klamm::broker
