#include "audit/read/printed/log_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "audit/clients.h"
#include "audit/read/frameworks/connect.h"
#include "audit/read/frameworks/frameworks.h"
#include "audit/read/printed/printed_text.h"
#include "audit/read/spring/listener.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using Sign = Program::Sign;

constexpr int32_t binders_attempts = 3;
constexpr size_t most_clients = 100;  // that differ; and as many brokers
constexpr size_t most_created_topics = 10'000;

void check_limit(const Place& place, size_t count, size_t most, std::string_view what) {
  if (count <= most) return;
  throw BadInput(
      place, fmt::format("the log is past the limit of {} different {}; give it that of one application", most, what));
}

// Streams prints both names of a handler, and the one that was not set has its default.
Source streams_source(const Text& text, const Block& block) {
  Source source = source_of(text, block);
  std::erase_if(source.lines, [](const Line& line) {
    return contains_any(line.value, {".LogAndFail", ".DefaultProductionException"});
  });
  return source;
}

// Before 3.4 they had no ids of their own.
bool is_workers_own(const Block& client, const Block& worker) {
  if (is_workers_id(client.value("client.id"))) return true;
  if (client.kind == Block::Kind::consumer) return client.value("group.id") == worker.value("group.id");
  const std::string_view id = client.value("client.id");
  return (id.empty() || id.starts_with("producer-")) && is_listed(client.value("acks"), "all -1") &&
         client.value("max.in.flight.requests.per.connection") == "1";
}

void number(std::vector<ClientStatement>& clients, std::string_view role) {
  for (size_t i = 0; i < clients.size() && clients.size() > 1; ++i) {
    if (clients[i].name.empty()) clients[i].name = fmt::format("{} {}", role, i + 1);
  }
}

}  // namespace

void LogReader::read(const Program& program) {
  if (program.headless_line > 0) {
    statements_.doubt(place_at(text_, program.headless_line),
                      "here ends a client's block of settings whose start is missing; give it the log from the "
                      "application's start");
  }
  has_block_ = has_block_ || !program.blocks.empty() || program.headless_line > 0;
  read_frameworks(program);
  for (const Block& block : program.blocks) {
    if (block.is_javas_client()) read_client(program, block);
    if (block.kind == Block::Kind::librdkafka) read_librdkafka(program, block);
    if (block.kind != Block::Kind::broker) continue;
    brokers_.insert_or_assign(likeness_of(block), broker_in(statements_, text_, block));
    check_limit(place_at(text_, block.line), brokers_.size(), most_clients, "brokers");
  }
}

void LogReader::read_frameworks(const Program& program) {
  const size_t first_topic = statements_.topics.size();
  connectors_.clear();
  dead_letters_.clear();
  worker_ = nullptr;
  has_transactions_ = false;
  for (const Block& block : program.blocks) {
    const Purpose purpose = purpose_of(block);
    if (purpose.kind == Purpose::Kind::dead_letters) dead_letters_.emplace(purpose.owner);
    if (purpose.kind == Purpose::Kind::streams && !block.value("transactional.id").empty()) has_transactions_ = true;
    if (block.kind == Block::Kind::worker) {
      worker_ = &block;
      if (block.has("config.storage.topic")) add_storage_topics(statements_, source_of(text_, block), "connect-");
    } else if (block.kind == Block::Kind::streams) {
      add_streams_topics(reading_, source_of(text_, block));
    } else if (block.kind == Block::Kind::connector) {
      // Each of its classes prints some of its settings.
      Source source = source_of(text_, block);
      Source& known = connectors_[std::string{block.value("name")}];
      source.name = block.value("name");
      source.lines = overlaid(std::move(known.lines), source.lines);
      known = std::move(source);
    }
  }
  for (const auto& [name, connector] : connectors_) read_connector(connector);
  drop_repeated_topics(first_topic);
}

void LogReader::read_connector(const Source& connector) {
  if (const Line* name = find_line(connector.lines, "errors.deadletterqueue.topic.name"))
    add_created_topic(statements_, connector, {name->value, "errors.deadletterqueue.topic.replication.factor", 3});
  for (const std::string kind : {"heartbeats", "checkpoints", "offset-syncs"}) {
    if (find_line(connector.lines, kind + ".topic.replication.factor") != nullptr)
      add_mirror_topic(statements_, connector, kind);
  }
  if (find_line(connector.lines, "replication.factor") == nullptr) return;
  // Its consumer prints a block of its own.
  add_mirror_source(statements_, connector);
  statements_.consumers.pop_back();
}

void LogReader::drop_repeated_topics(size_t first) {
  std::vector<TopicStatement>& topics = statements_.topics;
  const auto is_repeated = [&](const TopicStatement& topic) {
    check_limit(topic.place, topics_.size(), most_created_topics, "topics");
    return !topics_.insert(fmt::format("{} {}", topic.name, topic.replicas.value_or(0))).second;
  };
  topics.erase(std::remove_if(topics.begin() + static_cast<ptrdiff_t>(first), topics.end(), is_repeated), topics.end());
}

void LogReader::read_client(const Program& program, const Block& block) {
  if (std::optional<ClientStatement> client = client_for(program, block))
    add(block.kind == Block::Kind::producer, std::move(*client), block);
}

void LogReader::read_librdkafka(const Program& program, const Block& block) {
  // An admin client is a producer by its name.
  if (block.has("background_event_cb") && !block.has("dr_msg_cb")) return;
  const bool is_named = has_part(program.origin, "#");
  add(is_named ? has_part(program.origin, "#producer-") : !block.has("group.id"), {}, block);
}

// Nothing if it holds no records of the application's.
std::optional<ClientStatement> LogReader::client_for(const Program& program, const Block& block) {
  const bool is_producer = block.kind == Block::Kind::producer;
  const Purpose purpose = purpose_of(block);
  switch (purpose.kind) {
    case Purpose::Kind::internal:
    case Purpose::Kind::dead_letters: return std::nullopt;
    case Purpose::Kind::streams: return of_streams(program, block, purpose.owner);
    case Purpose::Kind::mirror: return ClientStatement{.framework = "MirrorMaker 2"};
    case Purpose::Kind::connector: return of_connector(block, purpose.owner);
    case Purpose::Kind::channel:
    case Purpose::Kind::application: break;
  }
  if (worker_ != nullptr && is_workers_own(block, *worker_)) return std::nullopt;
  // A sink's group has its name, whatever the client's id.
  if (worker_ != nullptr && !is_producer && purpose.owner.starts_with(sinks_group))
    return of_connector(block, purpose.owner.substr(sinks_group.size()));
  if (!is_producer && block.has("group.id") && block.value("group.id").empty()) {
    statements_.assume(
        fmt::format("A consumer of {} that has no group keeps its own position, and is left out.", text_.place().file));
    return std::nullopt;
  }
  const bool is_of_spring = program.signs.contains(Sign::spring_kafka) || program.signs.contains(Sign::spring_boot);
  if (program.signs.contains(Sign::smallrye) && !is_of_spring)
    return of_channel(block, purpose.kind == Purpose::Kind::channel ? purpose.owner : "");
  return of_application(program, block);
}

std::optional<ClientStatement> LogReader::of_connector(const Block& block, std::string_view name) {
  const auto known = connectors_.find(name);
  const Source connector = known == connectors_.end() ? Source{text_.place()} : known->second;
  if (block.kind == Block::Kind::producer)
    return connect_producer(statements_, connector, !block.value("transactional.id").empty());
  // Only a source prints this, and it reads nothing but its own offsets.
  if (find_line(connector.lines, "exactly.once.support") != nullptr) return std::nullopt;
  return connect_consumer(statements_, connector);
}

ClientStatement LogReader::of_streams(const Program& program, const Block& block, std::string_view application) {
  // The last before it, of its own application if that is known.
  const Block* settings = nullptr;
  for (const Block& each : program.blocks) {
    const bool is_own = application.empty() || each.value("application.id") == application;
    if (each.kind == Block::Kind::streams && each.line <= block.line && is_own) settings = &each;
  }
  Source source = settings == nullptr ? Source{text_.place()} : streams_source(text_, *settings);
  const bool is_producer = block.kind == Block::Kind::producer;
  if (is_producer || settings == nullptr) {
    const bool is_exactly_once = is_producer ? !block.value("transactional.id").empty() : has_transactions_;
    source.lines.push_back({"processing.guarantee", is_exactly_once ? "exactly_once" : "at_least_once", source.place});
  }
  return streams_client(statements_, source);
}

ClientStatement LogReader::of_channel(const Block& block, std::string_view channel) {
  ClientStatement client{.framework = "SmallRye Reactive Messaging"};
  if (block.kind == Block::Kind::producer) return client;
  const bool has_dead_letters = dead_letters_.contains(channel);
  if (has_dead_letters) client.conduct.failure = Conduct::Failure::dead_letter;
  statements_.assume(
      fmt::format("A log does not show a channel's strategies, so those of {} commit what is acknowledged, and {} when "
                  "a record throws.",
                  text_.place().file, has_dead_letters ? "use their dead-letter topic" : "are restarted"));
  return client;
}

ClientStatement LogReader::of_application(const Program& program, const Block& block) {
  const bool is_binder = program.signs.contains(Sign::cloud_stream);
  // Spring's containers turn auto-commit off unless they are told otherwise.
  const bool has_containers =
      program.signs.contains(Sign::spring_kafka) ||
      (program.signs.contains(Sign::spring_boot) && block.value("enable.auto.commit") == "false");
  if (!is_binder && !has_containers) return {};
  ClientStatement client{.framework = is_binder ? "Spring Cloud Stream" : "Spring Kafka"};
  if (block.kind == Block::Kind::producer) return client;
  statements_.assume(fmt::format("A log does not show a listener's mode, so those of {} have the defaults of {}.",
                                 text_.place().file, client.framework));
  Listener listener;
  if (is_binder) listener.conduct.attempts = binders_attempts;
  ClientStatement shown{.place = text_.place(),
                        .config = {{"enable.auto.commit", {std::string{block.value("enable.auto.commit")}}}}};
  conduct_as(statements_, listener, shown);
  client.conduct = shown.conduct;
  return client;
}

void LogReader::add(bool is_producer, ClientStatement client, const Block& block) {
  const Lines lines = client_lines(statements_, text_, block, client);
  const ClientStatement& added = is_producer ? add_producer(statements_, std::move(client), lines)
                                             : add_consumer(statements_, std::move(client), lines);
  std::string key = fmt::format("{} {}", is_producer, likeness_of_client(added));
  if (!kept_.insert(std::move(key)).second)
    return (is_producer ? statements_.producers : statements_.consumers).pop_back();
  check_limit(added.place, kept_.size(), most_clients, "clients");
}

bool LogReader::finish(bool has_other_output) {
  number(statements_.producers, "producer");
  number(statements_.consumers, "consumer");
  const auto count = std::ranges::count_if(brokers_, [](const auto& each) { return !each.second.controller; });
  for (auto& [id, broker] : brokers_) {
    if (count > 0) broker.brokers = static_cast<int32_t>(count);
    statements_.clusters.push_back(std::move(broker));
  }
  if (!has_block_ || has_other_output || !kept_.empty() || !brokers_.empty() || !statements_.doubts.empty())
    return has_block_;
  if (topics_.empty()) {
    throw BadInput(text_.place(),
                   "this log shows no producer or consumer of the application's own, in a group; give it the log up to "
                   "the first record, since some clients are only made then");
  }
  statements_.assume(fmt::format("{} shows no task or thread that has started.", text_.place().file));
  return true;
}

}  // namespace klamm::audit
