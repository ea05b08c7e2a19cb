// What the readers of all forms share: from syntax to lines, and from lines to statements.
#pragma once

#include "audit/read/text.h"
#include "protocol/settings/settings.h"

namespace klamm::audit {

// properties.cpp

// One list for each part of a file that `#---` divides.
[[nodiscard]] std::vector<Lines> parse_properties(const Text& text);

// yaml.cpp

// Null unless each key leads on to the next.
[[nodiscard]] const Node* find_path(const Node& node, std::initializer_list<std::string_view> keys);
// Empty if there is nothing. A list is joined by commas.
[[nodiscard]] std::string text_at(const Node& node, std::initializer_list<std::string_view> keys);
// An entry of a map, under its key's name.
[[nodiscard]] Line line_of(const Node& key, const Node& value);
// That of the last key, if each leads on to the next.
[[nodiscard]] std::optional<Line> line_at(const Node& node, std::initializer_list<std::string_view> keys);
// The values of a document under dotted keys.
[[nodiscard]] Lines flattened(const Node& document);

// notations.cpp. A node must outlive its notation, as those of a Text do.

// NAME=VALUE, above that place.
[[nodiscard]] Notation properties_notation(const Place& place);
// NAME=VALUE, wherever what that place shows came from.
[[nodiscard]] Notation notation_elsewhere(const Place& place);
// The name as a key of the map that those keys lead to. Adds such of them as are missing.
[[nodiscard]] Notation notation_under(const Node& map, std::vector<std::string> keys = {});
// For YAML in which dots and nesting are the same: the rest of the name, in the deepest map that it leads to.
[[nodiscard]] Notation dotted_notation(const Node& document);
[[nodiscard]] Notation renamed(Notation notation, std::function<std::string(std::string_view setting)> rename);
[[nodiscard]] Notation prefixed(Notation notation, const std::string& prefix);

// variables.cpp. Klamm's own environment is never read.

// With $X, ${X}, ${X:-3}, ${X-3}, ${X:+a}, ${X:?} and ${env:X} filled in from the variables, of which the last wins,
// or else from their defaults. `$$` is `$`. One that is unknown stays in the value, as a secret's does.
[[nodiscard]] Line filled_in(Line line, const Lines& variables);
// The position of the brace that closes the one at `open`, or npos.
[[nodiscard]] size_t closing_brace(std::string_view text, size_t open);
// "KAFKA_ACKS" of kafka.acks.
[[nodiscard]] std::string variable_name(std::string_view key);
// Whether it is a .env file, by its name or its lines.
[[nodiscard]] bool holds_variables(const Text& text);
// Its placeholders are filled in from its own earlier lines, and from `given`, which win.
[[nodiscard]] Lines parse_variables(const Text& text, const Lines& given);

// settings.cpp

// Whether Kafka has this setting, modelled or not.
[[nodiscard]] bool is_known(protocol::Scope scope, std::string_view name);
// What takes effect of these lines, of which the last wins. Warns of the rest, and refuses what Kafka would.
[[nodiscard]] Config config_of(Statements& statements, protocol::Scope scope, const Lines& lines);
// A broker, a controller or both.
[[nodiscard]] ClusterStatement broker_of(Statements& statements, const Source& source);
// The last line of that name, if it has a value, known or not.
[[nodiscard]] const Line* find_line(const Lines& lines, std::string_view name);
// Doubts it, if the setting matters, and names the --env that would decide it.
void warn_of_placeholder(Statements& statements, const Line& line);
// A number of brokers, partitions or replicas. Nothing if it is unknown.
[[nodiscard]] std::optional<int32_t> count_in(Statements& statements, const Line& line, int32_t least);
// Sets them, and keeps the line for advice. -1 is the cluster's default.
void state_replicas(Statements& statements, const Line& line, TopicStatement& topic);
// The release that a version such as "3.6.1-debian-11" names. Warns if Klamm knows none such.
[[nodiscard]] std::optional<protocol::Release> release_in(Statements& statements, const Place& place,
                                                          std::string_view version);
// "3.6" of Confluent's "7.6.1".
[[nodiscard]] std::string kafka_of_confluent(const std::string& version);

// roles.cpp

// Of a broker, a topic or plain clients, as its names tell. Whether it was about Kafka.
bool read_properties(Statements& statements, const Text& text, Source source, const ReadOptions& options);
// Adds a producer, a consumer or both, as the names of `common` say, or as `producer` and `consumer` are there.
void add_clients(Statements& statements, ClientStatement client, const Lines& common, std::optional<Lines> producer,
                 std::optional<Lines> consumer);
// `client` with the settings of these lines.
ClientStatement& add_producer(Statements& statements, ClientStatement client, const Lines& lines);
ClientStatement& add_consumer(Statements& statements, ClientStatement client, const Lines& lines);

// misplaced_settings.cpp

// "max.poll.records" of MAX_POLL_RECORDS, max-poll-records and maxPollRecords.
[[nodiscard]] std::string dotted(std::string_view name);
// False for a setting whose value cannot turn a verdict.
[[nodiscard]] bool matters(std::string_view setting);
// Among Kafka's settings `producer.retries` is one too. Elsewhere it may be any library's.
enum class Among : uint8_t { any, kafkas };
// Whether the name ends in that of a setting that matters, in any spelling.
[[nodiscard]] bool hides_setting(std::string_view name, Among among);
// That, or it is about Kafka, and is no name or address.
[[nodiscard]] bool is_misplaced(const Line& line, Among among);
[[nodiscard]] std::string misplaced_text(const Line& line);
// The words of a text that `=` or `:` follows.
[[nodiscard]] Lines names_within(std::string_view text, const Place& place);
// For names that no reader takes: refuses those of an unsupported form, and doubts those that hide a setting.
void doubt_names(Statements& statements, const Lines& names);

// unsupported_forms.cpp. Each throws BadInput if it finds a form that the audit does not read.

// What to give in place of anything that Klamm cannot read.
inline constexpr std::string_view give_the_log =
    "give it the application's start-up log, as with 'kubectl logs POD | klamm audit -'";
inline constexpr std::string_view ask_the_cluster =
    "give it what the cluster prints for 'kafka-configs --describe --all --entity-type brokers', 'kafka-topics "
    "--describe' and 'kafka-features describe'";

[[noreturn]] void refuse_form(const Place& place, std::string_view form, std::string_view remedy);
// Some keys tell a form only if they are those of a whole file.
enum class Markers : uint8_t { certain, all };
void refuse_unsupported(const Lines& lines, Markers which);
void refuse_unsupported_text(const Text& text);
void refuse_helm_values(const Text& text, const Lines& lines);
// Of a file in which no reader found a setting.
void refuse_unread_lines(const Lines& lines);

}  // namespace klamm::audit
