#include "audit/clients.h"

#include <fmt/core.h>

#include <algorithm>

#include "clients/consumer/consumer_config.h"
#include "clients/producer/producer_config.h"
#include "sim/text/figures.h"

namespace klamm::audit {
namespace {

using Library = ClientStatement::Library;
using protocol::Release;
using protocol::Rule;
using protocol::Scope;
using protocol::Settings;

// The last Java client with no delivery timeout, and the last with acks=1 and no idempotence by default.
constexpr Release before_delivery_timeout{2, 0};
constexpr Release before_safe_defaults{2, 8};
// Kafka 4.0 dropped the protocol versions from before 2.1, in brokers and clients alike.
constexpr Release before_old_versions_went{3, 9};

// Oldest first.
std::vector<Release> java_releases(Release kafka) {
  if (kafka > before_old_versions_went) return {before_safe_defaults, protocol::default_release};
  return {before_delivery_timeout, before_safe_defaults,
          kafka > before_delivery_timeout ? protocol::default_release : before_old_versions_went};
}

void state(Statements& statements, Settings& settings, const std::string& name, const Value& value) {
  try {
    settings.set(name, value.text);
  } catch (const protocol::BadSetting& error) {
    throw BadInput(value.place, error.what());
  }
  if (!settings.exists(name))
    statements.warn(value.place, fmt::format("Kafka {} has no {}, and ignores it", settings.release().name(), name));
}

// Throws BadInput if that release of the client would not start.
Client client_in(Statements& statements, const ClientStatement& stated, Scope scope, Release release) {
  const bool is_librdkafka = stated.library == Library::librdkafka;
  if (is_librdkafka) release = protocol::default_release;
  Client client{stated.place.file,
                settings_in(statements, is_librdkafka ? Scope::librdkafka : scope, release, stated.config)};
  if (stated.transactional) state(statements, client.settings, "transactional.id", {"producer", stated.place});
  if (stated.static_member) state(statements, client.settings, "group.instance.id", {"consumer", stated.place});
  protocol::Rules rules{release};
  rules.set(Rule::librdkafka, is_librdkafka);
  const std::optional<std::string> conflict = scope == Scope::producer
                                                  ? clients::producer_config_conflict({client.settings, rules})
                                                  : clients::consumer_config_conflict({client.settings, rules});
  if (conflict) {
    throw BadInput(stated.place, fmt::format("as {}, this {} would not start: {}", client.library(),
                                             scope == Scope::producer ? "producer" : "consumer", *conflict));
  }
  return client;
}

// Those of `releases` that the file can be meant for: they have all its settings, and start with them.
std::vector<Release> releases_for(const ClientStatement& stated, Scope scope, const std::vector<Release>& releases) {
  std::vector<Release> fitting;
  for (const Release release : releases) {
    // Klamm has Spring Kafka's behaviour from 2.3 on.
    if (stated.library == Library::spring && release == before_delivery_timeout) continue;
    try {
      Statements notes;
      static_cast<void>(client_in(notes, stated, scope, release));
      if (notes.warnings.empty()) fitting.push_back(release);
    } catch (const BadInput&) {
      continue;
    }
  }
  if (fitting.empty() || stated.library == Library::librdkafka) return {releases.back()};
  return fitting;
}

// In `wanted` if the file can be meant for that, else in the nearest release.
Client client_near(Statements& statements, const ClientStatement& stated, Scope scope,
                   const std::vector<Release>& releases, Release wanted) {
  const std::vector<Release> fitting = releases_for(stated, scope, releases);
  const auto later = std::ranges::lower_bound(fitting, wanted);
  return client_in(statements, stated, scope, later == fitting.end() ? fitting.back() : *later);
}

// It does all that a producer can, so that what harm remains is down to the files.
Producer supplied_producer(Statements& statements, Release kafka, Release release) {
  Producer producer{{.settings = Settings{Scope::producer, release}}};
  producer.settings.set("acks", "all");
  producer.settings.set("delivery.timeout.ms", "2h");
  producer.settings.set("max.block.ms", "2h");
  producer.settings.set("enable.idempotence",
                        protocol::Rules{kafka}.has(Rule::idempotence_and_transactions) ? "true" : "false");
  statements.assume("The producer is a safe one: acks=all, idempotence and long timeouts.");
  return producer;
}

Consumer supplied_consumer(Statements& statements, Release release) {
  statements.assume("The consumer has Java's defaults: auto-commit and auto.offset.reset=latest.");
  return {{.settings = Settings{Scope::consumer, release}}, "auto"};
}

Consumer consumer_of(Statements& statements, const ClientStatement& stated, Client client) {
  Consumer consumer{std::move(client), "auto"};
  Settings& settings = consumer.settings;
  const std::string& file = stated.place.file;
  if (stated.library == Library::spring) {
    if (!settings.is_stated("enable.auto.commit")) settings.set("enable.auto.commit", "false");
    consumer.once_failed = "skip";
    statements.assume(
        fmt::format("The listener of {} has Spring Kafka's defaults from 2.3 on: no auto-commit unless "
                    "it is set, and ten tries for a record that throws, which is then skipped.",
                    file));
  } else {
    statements.assume(fmt::format("The consumer of {} closes and is restarted when a record throws.", file));
  }
  if (!settings.flag("enable.auto.commit")) {
    consumer.commit = stated.commits_each_record ? "after-record" : "after-batch";
    if (stated.library != Library::spring)
      statements.assume(fmt::format("The consumer of {} commits each batch once it is finished.", file));
  } else if (consumer.is_librdkafka() && !settings.flag("enable.auto.offset.store")) {
    statements.assume(fmt::format("The consumer of {} stores each offset once the record is finished.", file));
  }
  return consumer;
}

}  // namespace

Settings settings_in(Statements& statements, Scope scope, Release release, const Config& config) {
  Settings settings{scope, release};
  for (const auto& [name, value] : config) state(statements, settings, name, value);
  return settings;
}

std::vector<ClientPair> client_pairs(Statements& statements, Release kafka, std::optional<Release> java) {
  const Release newest = java_releases(kafka).back();
  const std::vector<Release> releases = java ? std::vector{*java} : java_releases(kafka);
  std::vector<ClientPair> pairs;
  std::vector<std::string> guesses;
  for (size_t i = 0; i < std::max<size_t>({statements.producers.size(), statements.consumers.size(), 1}); ++i) {
    const auto pick = [i](const std::vector<ClientStatement>& all) {
      return all.empty() ? nullptr : &all[i % all.size()];
    };
    const ClientStatement* producer = pick(statements.producers);
    const ClientStatement* consumer = pick(statements.consumers);
    // The producers of these releases differ most, so they choose which are tried.
    const bool by_producer = producer != nullptr && (producer->library != Library::librdkafka || consumer == nullptr);
    const ClientStatement* chooser = by_producer ? producer : consumer;
    for (const Release release :
         chooser == nullptr ? std::vector{newest}
                            : releases_for(*chooser, by_producer ? Scope::producer : Scope::consumer, releases)) {
      ClientPair& pair = pairs.emplace_back();
      if (producer != nullptr) {
        pair.producer = {client_near(statements, *producer, Scope::producer, releases, release)};
        pair.producer.transactional = pair.producer.settings.has_value("transactional.id");
      } else {
        pair.producer = supplied_producer(statements, kafka, newest);
      }
      pair.consumer = consumer != nullptr
                          ? consumer_of(statements, *consumer,
                                        client_near(statements, *consumer, Scope::consumer, releases, release))
                          : supplied_consumer(statements, newest);
      if (java || chooser == nullptr || chooser->library == Library::librdkafka) continue;
      pair.guessed_client = "java " + release.name();
      if (std::ranges::count(guesses, pair.guessed_client) == 0) guesses.push_back(pair.guessed_client);
    }
  }
  if (!guesses.empty()) {
    statements.assume(fmt::format(
        "The files name no release of the Java client, so Klamm tried {}; --client states it.", list_text(guesses)));
  }
  return pairs;
}

}  // namespace klamm::audit
