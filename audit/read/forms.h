// The reader of each form, and what they share. Each reader returns whether it found anything about Kafka.
#pragma once

#include "audit/read/files.h"
#include "protocol/settings/settings.h"
#include "scenarios/file/read/node.h"

namespace klamm::audit {

using scenarios::Node;

// A setting as a file has it, be that a property, a variable or a YAML key.
struct Line {
  std::string name;
  std::string value;
  Place place;
  std::string unknown;  // the placeholder that keeps the value from being known
};

using Lines = std::vector<Line>;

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

// Some keys tell a form only if they are those of a whole file.
enum class Markers : uint8_t { certain, all };
void refuse_unsupported(const Lines& lines, Markers which);
void refuse_unsupported_text(const std::string& file, std::string_view text);
void refuse_unsupported_program(const Place& place, std::string_view image_or_command);
void refuse_helm_values(const std::string& file, const Lines& lines);
// Of a file in which no reader found a setting.
void refuse_unread_lines(const Lines& lines);
// Of a YAML document that no reader takes.
void check_other_document(const Node& document);
[[nodiscard]] bool is_resource(const Node& document);  // of Kubernetes
[[noreturn]] void refuse_resource(const Node& document);

// settings.cpp

// Whether Kafka has this setting, modelled or not.
[[nodiscard]] bool is_known(protocol::Scope scope, std::string_view name);
// What takes effect of these lines, of which the last wins. Warns of the rest, and refuses what Kafka would.
[[nodiscard]] Config config_of(Statements& statements, protocol::Scope scope, const Lines& lines);
[[nodiscard]] ClusterStatement broker_of(Statements& statements, const Place& place, const Lines& lines);
// The last line of that name, if it has a value, known or not.
[[nodiscard]] const Line* find_line(const Lines& lines, std::string_view name);
// Doubts it, if the setting matters.
void warn_of_placeholder(Statements& statements, const Line& line);
// A number of brokers, partitions or replicas. Nothing if it is unknown.
[[nodiscard]] std::optional<int32_t> count_in(Statements& statements, const Line& line, int32_t least);
// The release that a version such as "3.6.1-debian-11" names. Warns if Klamm knows none such.
[[nodiscard]] std::optional<protocol::Release> release_in(Statements& statements, const Place& place,
                                                          std::string_view version);

// placeholders.cpp

// With the defaults of ${X:-3} and ${X-3} put in. Klamm's own environment is never read.
[[nodiscard]] Line with_shell_defaults(Line line);
// The position of the brace that closes the one at `open`, or npos.
[[nodiscard]] size_t closing_brace(std::string_view text, size_t open);

// yaml.cpp

// Null unless each key leads on to the next.
[[nodiscard]] const Node* find_path(const Node& node, std::initializer_list<std::string_view> keys);
// Empty if there is nothing. A list is joined by commas.
[[nodiscard]] std::string text_at(const Node& node, std::initializer_list<std::string_view> keys);
// The values of a document under dotted keys.
[[nodiscard]] Lines flattened(const Node& document);

// properties.cpp

// One list for each part of a file that `#---` divides.
[[nodiscard]] std::vector<Lines> parse_properties(const std::string& file, std::string_view text);

// roles.cpp

// `behind_bom` says that the file begins with a byte order mark.
bool read_properties(Statements& statements, const std::string& file, Lines lines, bool behind_bom,
                     const ReadOptions& options);
// Adds a producer, a consumer or both, as the names of `common` say, or as `producer` and `consumer` are there.
void add_clients(Statements& statements, ClientStatement client, const Lines& common, std::optional<Lines> producer,
                 std::optional<Lines> consumer);

// spring.cpp

struct SpringFile {
  std::string name;
  std::vector<Lines> documents;
};

// Whether Spring Boot would find a file of this name by itself.
[[nodiscard]] bool is_application(const std::string& file);
[[nodiscard]] bool is_spring(const std::vector<Lines>& documents);
// All of them at once, as a profile's file lies over the base file in its folder. Refuses one with nothing for Kafka.
void read_spring(Statements& statements, const std::vector<SpringFile>& files, const ReadOptions& options);

// compose.cpp, strimzi.cpp, describe.cpp

bool read_compose(Statements& statements, const Node& document, const ReadOptions& options);

// Adds the Kafka, KafkaNodePool and KafkaTopic resources of a document.
bool collect_strimzi(const Node& document, std::vector<Node>& resources);
void read_strimzi(Statements& statements, const std::vector<Node>& resources);

bool read_describe(Statements& statements, const std::string& file, std::string_view text);

}  // namespace klamm::audit
