#include "audit/clients.h"

#include <fmt/format.h>

#include <algorithm>

#include "clients/consumer/consumer_config.h"
#include "clients/producer/producer_config.h"
#include "sim/text/figures.h"
#include "sim/text/words.h"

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
  Client client{.settings = settings_in(statements, is_librdkafka ? Scope::librdkafka : scope, release, stated.config)};
  for (const auto& [name, value] : stated.implied) {
    if (!client.settings.is_stated(name) && client.settings.exists(name))
      state(statements, client.settings, name, value);
  }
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

// Clients that differ only in where they are stated share their runs.
using Alike = std::vector<const ClientStatement*>;

std::vector<Alike> kinds_of(const std::vector<ClientStatement>& clients) {
  std::vector<Alike> kinds;
  std::map<std::string, size_t> positions;
  for (const ClientStatement& client : clients) {
    const auto [position, is_new] = positions.emplace(likeness_of_client(client), kinds.size());
    (is_new ? kinds.emplace_back() : kinds[position->second]).push_back(&client);
  }
  return kinds;
}

class Guesser {
 public:
  Guesser(Release kafka, std::optional<Release> java) : java_(java), usual_(java_releases(kafka)) {}

  [[nodiscard]] bool has_to_guess(const ClientStatement& stated) const {
    return !java_ && !stated.release && stated.library == Library::java;
  }

  // Those that the file can be meant for: they have all its settings, and start with them.
  [[nodiscard]] std::vector<Release> releases_for(const ClientStatement& stated, Scope scope) const {
    if (!has_to_guess(stated)) return {java_.value_or(stated.release.value_or(usual_.back()))};
    std::vector<Release> fitting;
    for (const Release release : usual_) {
      if (release < stated.oldest) continue;
      try {
        Statements notes;
        static_cast<void>(client_in(notes, stated, scope, release));
        if (notes.warnings.empty()) fitting.push_back(release);
      } catch (const BadInput&) {
        continue;
      }
    }
    return fitting.empty() ? std::vector{std::max(usual_.back(), stated.oldest)} : fitting;
  }

  // In `wanted` if the file can be meant for that, else in the nearest release.
  Client client_near(Statements& statements, const Alike& alike, Scope scope, Release wanted) const {
    const std::vector<Release> fitting = releases_for(*alike.front(), scope);
    const auto later = std::ranges::lower_bound(fitting, wanted);
    Client client = client_in(statements, *alike.front(), scope, later == fitting.end() ? fitting.back() : *later);
    client.stated = alike;
    return client;
  }

 private:
  std::optional<Release> java_;
  std::vector<Release> usual_;
};

// It does all that a producer can, so that what harm remains is down to the files.
Producer safe_producer(Release kafka, Release release) {
  Producer producer{{.settings = Settings{Scope::producer, release}}};
  producer.settings.set("acks", "all");
  producer.settings.set("delivery.timeout.ms", "2h");
  producer.settings.set("max.block.ms", "2h");
  producer.settings.set("enable.idempotence",
                        protocol::Rules{kafka}.has(Rule::idempotence_and_transactions) ? "true" : "false");
  return producer;
}

Producer supplied_producer(Statements& statements, Release kafka, Release release) {
  statements.assume("The producer is a safe one: acks=all, idempotence and long timeouts.");
  return safe_producer(kafka, release);
}

Consumer supplied_consumer(Statements& statements, Release release) {
  statements.assume("The consumer has Java's defaults: auto-commit and auto.offset.reset=latest.");
  return {{.settings = Settings{Scope::consumer, release}}};
}

Producer producer_of(Statements& statements, Client client) {
  const bool resends = client.stated.front()->resends;
  if (!resends) statements.assume("A producer does not send a failed record again, and flushes when it stops.");
  const bool transactional = client.settings.has_value("transactional.id");
  return {std::move(client), transactional, resends};
}

Consumer consumer_of(Statements& statements, const Client& client) {
  const ClientStatement& stated = *client.stated.front();
  const auto assume = [&](std::string_view what) {
    if (stated.framework.empty()) statements.assume(fmt::format("The consumer of {} {}.", stated.place.file, what));
  };
  assume("closes and is restarted when a record throws");
  if (!client.settings.flag("enable.auto.commit")) {
    assume("commits each batch once it is finished");
  } else if (client.is_librdkafka() && !client.settings.flag("enable.auto.offset.store")) {
    assume("stores each offset once the record is finished");
  }
  return {client, stated.conduct};
}

}  // namespace

std::string likeness_of_client(const ClientStatement& client) {
  const Conduct& conduct = client.conduct;
  std::string key =
      fmt::format("{} {} {} {} {} {} {} {} {} {}", fmt::underlying(client.library),
                  client.release ? client.release->name() : ">" + client.oldest.name(), client.framework,
                  client.transactional, client.static_member, client.resends, fmt::underlying(conduct.commit),
                  fmt::underlying(conduct.failure), conduct.attempts, conduct.whole_batch);
  Config all = client.config;
  all.insert(client.implied.begin(), client.implied.end());
  for (const auto& [name, value] : all) key += fmt::format("|{}={}", name, value.text);
  return key;
}

Settings settings_in(Statements& statements, Scope scope, Release release, const Config& config) {
  Settings settings{scope, release};
  for (const auto& [name, value] : config) state(statements, settings, name, value);
  return settings;
}

std::string title_of(const ClientStatement& client) {
  return client.name.empty() ? client.place.file : fmt::format("{} of {}", in_quotes(client.name), client.place.file);
}

ClientPair framework_pair(Release kafka) {
  const Release release = java_releases(kafka).back();
  ClientPair pair{safe_producer(kafka, release), {{.settings = Settings{Scope::consumer, release}}}};
  pair.consumer.settings.set("auto.offset.reset", "earliest");
  pair.consumer.settings.set("enable.auto.commit", "false");
  return pair;
}

std::vector<ClientPair> client_pairs(Statements& statements, Release kafka, std::optional<Release> java) {
  const Release newest = java_releases(kafka).back();
  const Guesser guesser{kafka, java};
  const std::vector<Alike> producers = kinds_of(statements.producers);
  const std::vector<Alike> consumers = kinds_of(statements.consumers);
  std::vector<ClientPair> pairs;
  std::vector<std::string> guesses;
  for (size_t i = 0; i < std::max<size_t>({producers.size(), consumers.size(), 1}); ++i) {
    const auto pick = [i](const std::vector<Alike>& all) { return all.empty() ? nullptr : &all[i % all.size()]; };
    const Alike* producer = pick(producers);
    const Alike* consumer = pick(consumers);
    // The producers of these releases differ most, so they choose which are tried.
    const bool by_producer = producer != nullptr && (guesser.has_to_guess(*producer->front()) || consumer == nullptr);
    const Alike* chooser = by_producer ? producer : consumer;
    const Scope scope = by_producer ? Scope::producer : Scope::consumer;
    for (const Release release :
         chooser == nullptr ? std::vector{newest} : guesser.releases_for(*chooser->front(), scope)) {
      ClientPair& pair = pairs.emplace_back();
      pair.producer =
          producer != nullptr
              ? producer_of(statements, guesser.client_near(statements, *producer, Scope::producer, release))
              : supplied_producer(statements, kafka, newest);
      pair.consumer =
          consumer != nullptr
              ? consumer_of(statements, guesser.client_near(statements, *consumer, Scope::consumer, release))
              : supplied_consumer(statements, newest);
      if (chooser == nullptr || !guesser.has_to_guess(*chooser->front())) continue;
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
