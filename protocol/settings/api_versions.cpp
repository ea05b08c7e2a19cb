// Which versions of the clients' requests each release speaks.
#include <algorithm>
#include <array>

#include "protocol/api_key.h"
#include "protocol/settings/rules.h"

namespace klamm::protocol {
namespace {

struct VersionFrom {
  int major_number = 99;
  int minor_number = 0;
  int16_t version = 0;
};

struct History {
  ApiKey api;
  VersionFrom versions[13];
};

// Requests that are not here come only from brokers and from the admin client, which use the newest version.
constexpr History histories[] = {
    {ApiKey::produce,
     {{0, 0, 3},
      {1, 0, 5},
      {2, 0, 6},
      {2, 1, 7},
      {2, 4, 8},
      {2, 8, 9},
      {3, 7, 10},
      {3, 8, 11},
      {4, 0, 12},
      {4, 1, 13}}},
    {ApiKey::fetch,
     {{0, 0, 4},
      {0, 11, 5},
      {1, 0, 6},
      {1, 1, 7},
      {2, 0, 8},
      {2, 1, 10},
      {2, 3, 11},
      {2, 7, 12},
      {3, 1, 13},
      {3, 5, 15},
      {3, 7, 16},
      {3, 9, 17},
      {4, 1, 18}}},
    {ApiKey::list_offsets,
     {{0, 0, 1},
      {0, 11, 2},
      {2, 0, 3},
      {2, 1, 4},
      {2, 2, 5},
      {2, 8, 6},
      {3, 0, 7},
      {3, 5, 8},
      {3, 9, 9},
      {4, 0, 10},
      {4, 2, 11}}},
    {ApiKey::metadata,
     {{0, 0, 2},
      {0, 11, 4},
      {1, 0, 5},
      {2, 0, 6},
      {2, 1, 7},
      {2, 3, 8},
      {2, 4, 9},
      {2, 8, 11},
      {3, 1, 12},
      {4, 0, 13}}},
    {ApiKey::offset_commit, {{0, 0, 2}, {0, 11, 3}, {2, 0, 4}, {2, 1, 6}, {2, 3, 7}, {2, 4, 8}, {3, 7, 9}, {4, 2, 10}}},
    {ApiKey::offset_fetch,
     {{0, 0, 2}, {0, 11, 3}, {2, 0, 4}, {2, 1, 5}, {2, 4, 6}, {2, 5, 7}, {3, 0, 8}, {3, 7, 9}, {4, 2, 10}}},
    {ApiKey::find_coordinator, {{0, 0, 0}, {0, 11, 1}, {2, 0, 2}, {2, 4, 3}, {3, 0, 4}, {3, 8, 5}, {3, 9, 6}}},
    {ApiKey::join_group, {{0, 0, 1}, {0, 11, 2}, {2, 0, 3}, {2, 2, 4}, {2, 3, 5}, {2, 4, 6}, {2, 5, 7}, {3, 2, 9}}},
    {ApiKey::heartbeat, {{0, 0, 0}, {0, 11, 1}, {2, 0, 2}, {2, 3, 3}, {2, 4, 4}}},
    {ApiKey::leave_group, {{0, 0, 0}, {0, 11, 1}, {2, 0, 2}, {2, 4, 4}, {3, 2, 5}}},
    {ApiKey::sync_group, {{0, 0, 0}, {0, 11, 1}, {2, 0, 2}, {2, 3, 3}, {2, 4, 4}, {2, 5, 5}}},
    {ApiKey::api_versions, {{0, 0, 0}, {0, 11, 1}, {2, 0, 2}, {2, 4, 3}, {3, 9, 4}, {4, 4, 5}}},
    {ApiKey::init_producer_id, {{0, 11, 0}, {2, 0, 1}, {2, 4, 2}, {2, 5, 3}, {2, 7, 4}, {3, 8, 5}}},
    {ApiKey::offset_for_leader_epoch, {{0, 0, 0}, {2, 0, 1}, {2, 1, 2}, {2, 3, 3}, {2, 8, 4}}},
    {ApiKey::add_partitions_to_txn, {{0, 11, 0}, {2, 0, 1}, {2, 7, 2}, {2, 8, 3}, {3, 6, 4}, {3, 8, 5}}},
    {ApiKey::add_offsets_to_txn, {{0, 11, 0}, {2, 0, 1}, {2, 7, 2}, {2, 8, 3}, {3, 8, 4}}},
    {ApiKey::end_txn, {{0, 11, 0}, {2, 0, 1}, {2, 7, 2}, {2, 8, 3}, {3, 8, 4}, {4, 0, 5}}},
    {ApiKey::txn_offset_commit, {{0, 11, 0}, {2, 0, 1}, {2, 1, 2}, {2, 5, 3}, {3, 8, 4}, {4, 0, 5}, {4, 4, 6}}},
    {ApiKey::describe_acls, {{0, 11, 0}, {2, 0, 1}, {2, 5, 2}, {3, 3, 3}}},
    // Its older versions are not told apart.
    {ApiKey::describe_log_dirs, {{0, 0, 4}, {4, 3, 5}}},
    {ApiKey::delete_groups, {{1, 1, 0}, {2, 0, 1}, {2, 4, 2}, {4, 4, 3}}},
    {ApiKey::offset_delete, {{2, 4, 0}}},
    {ApiKey::describe_quorum, {{3, 3, 1}, {3, 9, 2}}},
    {ApiKey::describe_cluster, {{2, 8, 0}, {3, 7, 1}, {4, 0, 2}}},
    {ApiKey::describe_producers, {{2, 8, 0}}},
    {ApiKey::describe_transactions, {{3, 0, 0}}},
    {ApiKey::list_transactions, {{3, 0, 0}, {3, 8, 1}, {4, 1, 2}}},
    {ApiKey::consumer_group_heartbeat, {{4, 0, 1}}},
    {ApiKey::consumer_group_describe, {{4, 0, 1}}},
    {ApiKey::describe_topic_partitions, {{3, 8, 0}}},
    {ApiKey::sasl_handshake, {{0, 0, 0}, {1, 0, 1}}},
    {ApiKey::sasl_authenticate, {{1, 0, 0}, {2, 2, 1}, {2, 5, 2}}},
    {ApiKey::create_acls, {{0, 11, 0}, {2, 0, 1}, {2, 5, 2}, {3, 3, 3}}},
    {ApiKey::delete_acls, {{0, 11, 0}, {2, 0, 1}, {2, 5, 2}, {3, 3, 3}}},
    {ApiKey::describe_client_quotas, {{2, 6, 0}, {2, 8, 1}}},
    {ApiKey::describe_user_scram_credentials, {{2, 7, 0}}},
    {ApiKey::alter_user_scram_credentials, {{2, 7, 0}}},
    {ApiKey::update_features, {{2, 7, 0}, {3, 3, 1}, {4, 0, 2}}},
    {ApiKey::unregister_broker, {{3, 3, 0}}},
    {ApiKey::list_config_resources, {{3, 7, 0}, {4, 1, 1}}},
    {ApiKey::share_group_heartbeat, {{4, 1, 1}}},
    {ApiKey::share_group_describe, {{4, 1, 1}}},
    {ApiKey::share_fetch, {{4, 1, 1}, {4, 2, 2}}},
    {ApiKey::share_acknowledge, {{4, 1, 1}, {4, 2, 2}}},
    {ApiKey::initialize_share_group_state, {{4, 1, 0}}},
    {ApiKey::read_share_group_state, {{4, 1, 0}}},
    {ApiKey::write_share_group_state, {{4, 1, 0}, {4, 2, 1}}},
    {ApiKey::delete_share_group_state, {{4, 1, 0}}},
    {ApiKey::read_share_group_state_summary, {{4, 1, 0}, {4, 2, 1}}},
    {ApiKey::describe_share_group_offsets, {{4, 1, 0}, {4, 2, 1}}},
    {ApiKey::alter_share_group_offsets, {{4, 1, 0}}},
    {ApiKey::delete_share_group_offsets, {{4, 1, 0}}},
};

constexpr auto history_of = [] {
  std::array<const History*, api_key_count> by_key{};
  for (const History& history : histories) by_key[static_cast<size_t>(history.api)] = &history;
  return by_key;
}();

struct Need {
  Rule rule;
  ApiKey api;
  int16_t version;
};

// What it takes to cure a bug in a release from before the cure.
constexpr Need needs[] = {
    {Rule::consumer_detects_truncation, ApiKey::fetch, 9},
    {Rule::consumer_detects_truncation, ApiKey::list_offsets, 4},
    {Rule::consumer_detects_truncation, ApiKey::metadata, 7},
    {Rule::consumer_detects_truncation, ApiKey::offset_commit, 6},
    {Rule::consumer_detects_truncation, ApiKey::offset_fetch, 5},
    {Rule::consumer_detects_truncation, ApiKey::offset_for_leader_epoch, 3},
    {Rule::generation_fences_transactional_commit, ApiKey::offset_fetch, 7},
    {Rule::generation_fences_transactional_commit, ApiKey::txn_offset_commit, 3},
    {Rule::epoch_bump_per_transaction, ApiKey::api_versions, 3},
    {Rule::epoch_bump_per_transaction, ApiKey::produce, 12},
    {Rule::epoch_bump_per_transaction, ApiKey::init_producer_id, 5},
    {Rule::epoch_bump_per_transaction, ApiKey::end_txn, 5},
    {Rule::epoch_bump_per_transaction, ApiKey::txn_offset_commit, 5},
};

}  // namespace

int16_t Rules::max_version(ApiKey api) const {
  const auto key = static_cast<uint16_t>(api);
  if (key >= api_key_count || history_of[key] == nullptr) return api_info(api).max_version;
  int16_t version = -1;
  for (const VersionFrom& from : history_of[key]->versions) {
    if (release_ < Release{from.major_number, from.minor_number, 0}) break;
    version = from.version;
  }
  for (const Need& need : needs) {
    if (need.api == api && has(need.rule)) version = std::max(version, need.version);
  }
  return std::min(version, api_info(api).max_version);
}

int16_t Rules::first_metadata_version_with_epochs() const {
  return has(Rule::client_tracks_leader_epochs) ? std::min<int16_t>(9, max_version(ApiKey::metadata))
                                                : int16_t{INT16_MAX};
}

}  // namespace klamm::protocol
