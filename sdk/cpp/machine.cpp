#include "sdk/cpp/machine.h"

#include "protocol/events/application.h"
#include "scenarios/model/group_protocol.h"
#include "scenarios/model/validation.h"
#include "sdk/cpp/session.h"

namespace klamm::sdk {
namespace {

// Kubernetes' default.
constexpr sim::Duration stop_grace = 30s;

std::string group_in(const clients::ClientConfig& consumer) {
  return protocol::events::scoped_name(consumer.cluster_id, consumer.settings.text("group.id"));
}

}  // namespace

Machine::Machine(Session& session, const std::string& name, World::Main main, bool is_service)
    : session_(session), main_(std::move(main)), is_service_(is_service) {
  session.topology().add_client({.name = name, .rules = protocol::Rules{session.builder.scenario.kafka}, .start = {}},
                                {}, {{name, [this](sim::Host& host) { run(host); }}});
  host_ = session.simulation().world().find_host(name);
  host_->start();
}

void Machine::run(sim::Host& host) {
  backlog_ = published_backlog_ = 0;
  const sim::Task enforcer = host.spawn([&host] {
    host.wait_for_stop();
    host.sleep(stop_grace);
    host.exit("it did not stop when asked");
  });
  Host view{*this};
  main_(view);
}

clients::ClientConfig Machine::introduce(protocol::Scope scope, const Config& config, const ClientOptions& options,
                                         bool shares) {
  const bool consumes = scope == protocol::Scope::consumer;
  const scenarios::Origin call{shares ? "ShareConsumer" : consumes ? "Consumer" : "Producer"};
  scenarios::ScenarioBuilder& builder = session_.builder;
  scenarios::ClientSpec spec{call.place, host_->name(), session_.cluster_named(call, options.cluster).name()};
  choose_client(builder, call.labelled("client"), options.client, scope, spec);
  configure(builder, spec.settings, stated_at(call, config));
  if (consumes) {
    if (!spec.settings.is_stated("group.id")) spec.settings.set("group.id", spec.name);
    if (shares) scenarios::check_share_cluster(builder, spec);
    if (shares) scenarios::check_share_settings(spec, stated_at(call, config));
    scenarios::check_consumer_settings(builder, spec);
    scenarios::check_group_protocol(builder, spec);
  } else {
    scenarios::check_producer_settings(builder, spec, spec.settings);
  }
  clients::ClientConfig filled =
      session_.simulation().cluster(spec.cluster).client_config(spec.settings, spec.rules, spec.name);

  // A producer leaves the host in the group that it has.
  const std::pair declared{spec.rules, consumes ? group_in(filled) : declared_ ? declared_->second : ""};
  if (std::exchange(declared_, declared) != declared) {
    session_.topology().add_client(spec, {.hosts = {host_->id()}, .group = declared.second, .shares = shares}, {});
  }
  if (consumes && options.reports_work) {
    // The checker holds Kafka to nothing where the application chooses what to commit.
    using protocol::events::CommitMode;
    const CommitMode mode = filled.settings.flag("enable.auto.commit") ? CommitMode::automatic : CommitMode::finished;
    host_->emit(protocol::events::ApplicationStarted{host_->intern(spec.name), mode});
  }
  return filled;
}

void Machine::expect_to_read(const clients::ClientConfig& consumer, const std::vector<std::string>& topics,
                             const std::vector<TopicPartition>& partitions) {
  check::ClientDeclaration reader{.name = host_->name(),
                                  .group = group_in(consumer),
                                  .read_committed = consumer.settings.text("isolation.level") == "read_committed"};
  for (const std::string& topic : topics) {
    reader.topics.push_back(protocol::events::scoped_name(consumer.cluster_id, topic));
  }
  for (const auto& [topic, index] : partitions) {
    reader.partitions.push_back(protocol::events::partition_name(consumer.cluster_id, topic, index));
  }
  session_.simulation().history().declare(reader);
}

void Machine::publish_backlog() {
  if (std::exchange(published_backlog_, backlog_) != backlog_) host_->emit(protocol::events::BacklogChanged{backlog_});
}

}  // namespace klamm::sdk
