// From what a block prints to the settings that act. Some releases print them before they have settled them.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "audit/read/printed/blocks.h"
#include "audit/read/printed/brokers.h"
#include "audit/read/printed/printed_text.h"
#include "protocol/settings/definitions.h"
#include "protocol/settings/rules.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

using protocol::Definition;
using protocol::Release;
using protocol::Rule;

// From here on enable.idempotence = true may be a default, which gives way to acks and retries.
constexpr Release first_printing_idempotence_by_default{3, 0, 0};
constexpr Release first_printing_acks_that_act{2, 5, 0};

void doubt_cut(Statements& statements, const Place& place, std::string_view missing) {
  statements.doubt(place, fmt::format("this block of settings is cut short, and lacks {}; give it the log with all its "
                                      "lines, and each container's log on its own",
                                      missing));
}

protocol::Scope scope_of(const Block& block) {
  return block.kind == Block::Kind::producer ? protocol::Scope::producer : protocol::Scope::consumer;
}

// No release prints a setting before it has it.
Release oldest_that_prints(const Block& block) {
  Release oldest{0, 0, 0};
  for (const auto& [name, value] : block.values)
    oldest = std::max(oldest, protocol::find_definition(scope_of(block), name)->added_in);
  return oldest;
}

// Nearly all the names up to its last, with one that nobody would pick, show a block that has lost lines. Otherwise
// someone has shortened it to what they care about. Returns whether it is whole.
bool check_whole(Statements& statements, const Place& place, const Block& block, Release release) {
  if (block.is_mixed)
    statements.doubt(place,
                     "the lines of two blocks of settings are mixed here; give it each container's log on its own");
  std::string_view missing;
  size_t expected = 0;
  size_t passed_over = 0;
  for (const Definition* definition : protocol::definitions(scope_of(block))) {
    const std::string_view name = definition->name;
    if (!definition->exists_in(release) || name == "bootstrap.servers") continue;
    // A vendor's build may be from before its release had all its settings.
    const bool is_newest = Release{definition->added_in.major_number, definition->added_in.minor_number} >= release;
    if (is_newest && block.has_ended() && name != "enable.idempotence") continue;
    expected += name < block.last_name;
    if (block.has(name) && (!block.value(name).empty() || definition->default_in(release).empty() || !matters(name)))
      continue;
    passed_over += name < block.last_name;
    if (missing.empty() && matters(name)) missing = name;
  }
  if (missing.empty()) return true;
  const bool has_lost_lines = block.has("connections.max.idle.ms") && 3 * passed_over <= expected;
  const bool tells_acks = !block.value("acks").empty() || block.value("enable.idempotence") == "true";
  if (block.kind == Block::Kind::producer && !tells_acks) {
    doubt_cut(statements, place, "acks");
  } else if (block.values.empty() || (has_lost_lines && !is_listed(block.value("acks"), "0 1"))) {
    doubt_cut(statements, place, missing);
  } else {
    assume_defaults(statements, place);
  }
  return false;
}

int64_t number_of(const Block& block, std::string_view name) {
  const std::string_view text = block.value(name);
  int32_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

void put_value(Lines& lines, std::string_view name, std::string_view value) {
  for (Line& line : lines) {
    if (line.name == name) line.value = value;
  }
}

void leave_out(Lines& lines, std::string_view names) {
  std::erase_if(lines, [&](const Line& line) { return is_listed(line.name, names); });
}

void settle_producer(Lines& lines, const Block& block, std::optional<Release> known, Release release, bool is_whole) {
  // The default is printed, and then raised to fit.
  if (number_of(block, "delivery.timeout.ms") < number_of(block, "linger.ms") + number_of(block, "request.timeout.ms"))
    leave_out(lines, "delivery.timeout.ms");
  const bool is_transactional = !block.value("transactional.id").empty();
  if (!is_transactional && block.value("enable.idempotence") != "true") return;
  const protocol::Rules rules{release};
  const bool has_conflict = !is_listed(block.value("acks"), "all -1") || block.value("retries") == "0";
  const bool is_old = release < first_printing_acks_that_act && (known || is_whole);
  if (!is_transactional && (release >= first_printing_idempotence_by_default || (has_conflict && !is_old))) {
    // 3.0.0 and 3.1.0 print a default that they do not act on.
    const bool is_unsure = known && !rules.has(Rule::idempotence_by_default);
    if (has_conflict || (is_unsure && !block.says_idempotent)) put_value(lines, "enable.idempotence", "false");
    return;
  }
  // Before 2.5 these are printed as the defaults that idempotence then overrides.
  put_value(lines, "enable.idempotence", "true");
  put_value(lines, "acks", "all");
  if (block.value("retries") == "0") put_value(lines, "retries", "2147483647");
  if (known && !rules.has(Rule::idempotence_allows_five_in_flight))
    put_value(lines, "max.in.flight.requests.per.connection", "1");
}

void settle_consumer(Lines& lines, const Block& block) {
  if (has_part(block.value("partition.assignment.strategy"), ".kafka.streams."))
    leave_out(lines, "partition.assignment.strategy");
  if (!equal_ignoring_case(block.value("group.protocol"), "consumer")) return;
  // A log prints their defaults, though the brokers decide them and a file may not state them.
  leave_out(lines, "session.timeout.ms heartbeat.interval.ms partition.assignment.strategy");
}

}  // namespace

Source source_of(const Text& text, const Block& block) {
  Source source{.place = place_at(text, block.line)};
  source.add = notation_elsewhere(source.place);
  for (const auto& [name, value] : block.values) {
    if (!value.text.empty()) source.lines.push_back({name, value.text, place_at(text, value.line)});
  }
  return source;
}

Lines client_lines(Statements& statements, const Text& text, const Block& block, ClientStatement& client) {
  const Source source = source_of(text, block);
  Lines lines = source.lines;
  client.place = source.place;
  client.add = source.add;
  if (block.kind == Block::Kind::librdkafka) {
    client.library = ClientStatement::Library::librdkafka;
    if (block.lacks_its_topic) doubt_cut(statements, source.place, "its 'Default topic configuration'");
    std::erase_if(lines, [](const Line& line) { return line.name.ends_with("_cb") || line.value == "inherit"; });
    settle_consumer(lines, block);
    return lines;
  }
  client.release = printed_release(statements, source.place, block.version);
  client.oldest = oldest_that_prints(block);
  const Release release = client.release.value_or(std::max(client.oldest, Release{0, 11, 0}));
  const bool is_whole = check_whole(statements, source.place, block, release);
  std::erase_if(lines, [&](const Line& line) {
    return client.release && !protocol::find_definition(scope_of(block), line.name)->exists_in(release);
  });
  if (block.kind == Block::Kind::producer) {
    settle_producer(lines, block, client.release, release, is_whole);
  } else {
    settle_consumer(lines, block);
  }
  return lines;
}

ClusterStatement broker_in(Statements& statements, const Text& text, const Block& block) {
  Source source = source_of(text, block);
  const std::string_view missing = first_missing(source.lines);
  if (!missing.empty() && block.entries >= fewest_in_a_printed_list) doubt_cut(statements, source.place, missing);
  if (!missing.empty()) assume_defaults(statements, source.place);
  leave_out(source.lines, "node.id broker.id");
  const std::optional<Release> release = printed_release(statements, source.place, block.version);
  return printed_broker(statements, std::move(source), {}, release);
}

}  // namespace klamm::audit
