// Settings as clients are told them: all that the release has, each with its source and synonyms.
#pragma once

#include <string_view>
#include <vector>

#include "broker/broker.h"
#include "broker/metadata/image.h"
#include "protocol/messages/describe_configs.h"
#include "protocol/settings/catalogue/catalogue.h"

namespace klamm::broker {

// Good until the caller blocks.
class ConfigListing {
 public:
  using Config = protocol::DescribeConfigsResponse::Config;

  explicit ConfigListing(const Broker& broker);

  // `stated` is what was set on the topic itself.
  std::vector<Config> of_topic(const ConfigMap& stated) const;
  std::vector<Config> of_group(std::string_view group_id) const;
  std::vector<Config> of_broker() const;
  // Just what is set for all brokers.
  std::vector<Config> of_cluster() const;

 private:
  using Synonyms = std::vector<protocol::DescribeConfigsResponse::Synonym>;

  Synonyms synonyms_of(std::string_view broker_setting) const;
  Config describe_broker_setting(std::string_view name, Synonyms synonyms) const;

  const Broker& broker_;
  protocol::Release release_;
  // A broker's settings, strongest first.
  ConfigMap own_;
  ConfigMap shared_;
  ConfigMap file_;
};

}  // namespace klamm::broker
