// Setting and removing users' SCRAM credentials (KIP-554).
#include <map>

#include "broker/controller/decisions.h"
#include "broker/security/scram_users.h"
#include "protocol/messages/alter_user_scram_credentials.h"

namespace klamm::broker {
namespace {

using protocol::ErrorCode;
using protocol::Scram;

constexpr int32_t most_scram_iterations = 16384;

struct CredentialChange {
  ScramRecord record;
  std::optional<Refusal> refusal;
};

std::optional<Refusal> check_scram_key(const ClusterState& state, const ScramRecord& record) {
  if (!protocol::lack_of_mechanism(name_of(Scram::sha_256), state.config().rules).empty())
    return Refusal{ErrorCode::unsupported_version, "The current metadata.version does not support SCRAM"};
  if (record.user.empty()) return Refusal{ErrorCode::unacceptable_credential, "Username must not be empty"};
  if (record.mechanism != Scram::sha_256 && record.mechanism != Scram::sha_512)
    return Refusal{ErrorCode::unsupported_sasl_mechanism, "Unknown SCRAM mechanism"};
  return std::nullopt;
}

CredentialChange change_for(const ClusterState& state,
                            const protocol::AlterUserScramCredentialsRequest::Deletion& asked) {
  const ScramRecord record{asked.name, static_cast<Scram>(asked.mechanism)};
  std::optional<Refusal> refusal = check_scram_key(state, record);
  if (!refusal && scram_credentials(state.config().security, state.image(), record.user, record.mechanism).empty())
    refusal = Refusal{ErrorCode::resource_not_found, "Attempt to delete a user credential that does not exist"};
  return {record, refusal};
}

CredentialChange change_for(const ClusterState& state,
                            const protocol::AlterUserScramCredentialsRequest::Upsertion& asked) {
  ScramRecord record{asked.name, static_cast<Scram>(asked.mechanism)};
  if (const std::optional<Refusal> refusal = check_scram_key(state, record)) return {record, refusal};
  if (asked.iterations < protocol::least_scram_iterations)
    return {record, Refusal{ErrorCode::unacceptable_credential, "Too few iterations"}};
  if (asked.iterations > most_scram_iterations)
    return {record, Refusal{ErrorCode::unacceptable_credential, "Too many iterations"}};
  if (asked.salted_password.empty()) return {record, Refusal{ErrorCode::unknown_server_error, "Empty key"}};
  record.credential = protocol::ScramCredential::of(record.mechanism, asked.salt.text(), asked.iterations,
                                                    asked.salted_password.text());
  return {record, std::nullopt};
}

}  // namespace

protocol::AlterUserScramCredentialsResponse decide(ClusterState& state,
                                                   const protocol::AlterUserScramCredentialsRequest& request) {
  // Under KRaft one request changes one credential of a user, even if they are of different mechanisms.
  std::map<std::string, CredentialChange> changes;
  const auto add = [&](const auto& asked) {
    const auto [entry, is_new] = changes.emplace(asked.name, change_for(state, asked));
    std::optional<Refusal>& refusal = entry->second.refusal;
    if (!is_new && !refusal)
      refusal = Refusal{ErrorCode::duplicate_resource, "A user credential cannot be altered twice in the same request"};
  };
  for (const auto& deletion : request.deletions) add(deletion);
  for (const auto& upsertion : request.upsertions) add(upsertion);

  protocol::AlterUserScramCredentialsResponse response;
  for (const auto& [user, change] : changes) {
    auto& result = response.results.emplace_back();
    result.user = user;
    if (change.refusal) {
      change.refusal->write_to(result);
    } else {
      state.write(change.record);
    }
  }
  return response;
}

}  // namespace klamm::broker
