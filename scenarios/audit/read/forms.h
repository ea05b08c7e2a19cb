// The reader of each form, and what they share. Each reader returns whether it found anything about Kafka.
#pragma once

#include <span>

#include "protocol/settings/settings.h"
#include "scenarios/audit/read/files.h"
#include "scenarios/script/read/node.h"

namespace klamm::audit {

using script::Node;

// A setting as a file has it, be that a property, a variable or a YAML key.
struct Line {
  std::string name;
  std::string value;
  Place place;
  std::string unknown;  // the placeholder that keeps the value from being known
};

using Lines = std::vector<Line>;

// The lines of a text, without their breaks, of whichever kind.
[[nodiscard]] std::vector<std::string_view> split_lines(std::string_view text);

// settings.cpp

// Whether Kafka has this setting, modelled or not.
[[nodiscard]] bool is_known(protocol::Scope scope, std::string_view name);
// What takes effect of these lines, of which the last wins. Warns of the rest, and refuses what Kafka would.
[[nodiscard]] Config config_of(Statements& statements, protocol::Scope scope, const Lines& lines);
[[nodiscard]] ClusterStatement broker_of(Statements& statements, const Place& place, const Lines& lines);
// The last line of that name, if it has a value, known or not.
[[nodiscard]] const Line* find_line(const Lines& lines, std::string_view name);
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
[[nodiscard]] std::string text_of(const Node* node);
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

[[nodiscard]] bool is_spring(const std::vector<Lines>& documents);
// All of them at once, as a profile's file lies over the base file in its folder. Refuses one with nothing for Kafka.
void read_spring(Statements& statements, const std::vector<SpringFile>& files, const ReadOptions& options);

// compose.cpp, strimzi.cpp, describe.cpp

bool read_compose(Statements& statements, const Node& document);

// Adds the Kafka, KafkaNodePool and KafkaTopic resources of a document.
bool collect_strimzi(const Node& document, std::vector<Node>& resources);
void read_strimzi(Statements& statements, const std::vector<Node>& resources);

bool read_describe(Statements& statements, const std::string& file, std::string_view text);

}  // namespace klamm::audit
