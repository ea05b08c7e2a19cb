// The forms that the audit does not read. Parts of them pass for forms that it does, so each is refused by its name.
#include <fmt/core.h>

#include <algorithm>

#include "audit/read/lines.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

struct Foreign {
  std::string_view name;
  std::string_view remedy = give_the_log;
};

constexpr Foreign ksql{"ksqlDB, a Kafka Streams application"};
constexpr Foreign terraform{"Terraform", ask_the_cluster};
constexpr Foreign helm{
    "a file of Helm values",
    "give it the rendered chart, as with 'helm template CHART -f VALUES | klamm audit -', or what the "
    "cluster prints for 'kafka-configs --describe --all --entity-type brokers'"};

// Each marker is a run of whole words in a dotted key, of which `^` is the start and `$` the end. One that begins with
// `^` is not certain: it tells only what a whole file is for.
struct Framework {
  Foreign form;
  std::string_view markers;
};

// Where one is built on another, it comes first.
constexpr Framework frameworks[] = {
    {{"Micronaut"}, "^.micronaut ^.kafka.producers ^.kafka.consumers"},
    {{"Apache Camel"}, "camel.component.kafka"},
    {{"Alpakka or Pekko Connectors"}, "akka.kafka pekko.kafka"},
    {{"Debezium Server"}, "debezium.sink debezium.source"},
    {ksql, "ksql.streams ksql.service.id ksql.bootstrap.servers ^.ksql"},
    {{"Schema Registry", ask_the_cluster}, "^.kafkastore"},
    {terraform, "^.terraform.version ^.resource.kafka ^.resource.aws ^.resource.confluent ^.resource.aiven"},
    {{"CloudFormation", ask_the_cluster}, "^.awstemplate.format.version"},
};

constexpr std::string_view helm_markers =
    "replica.count extra.config configuration.overrides override.configuration fullname.override name.override "
    "image.tag image.repository image.registry image.pull.policy extra.env.vars provisioning.topics ^.app.version.$";

struct Ending {
  std::string_view extensions;
  Foreign form;
};

constexpr Ending endings[] = {
    {".tf .tfvars .tfstate .hcl", terraform},
    {".sh .bash .bat .ps1", {"a script"}},
    {".java .kt .scala .groovy .py .go .js .ts .cs .rs .rb .c .cpp", {"source code"}},
    {".xml", {"XML"}},
    {".toml", {"TOML"}},
};

[[noreturn]] void refuse(const Place& place, const Foreign& form, std::string_view sign = {}) {
  throw BadInput(place, fmt::format("this is {}{}, which the audit does not read; {}", form.name,
                                    sign.empty() ? "" : ", by its " + in_quotes(sign), form.remedy));
}

void refuse_marked(const Lines& lines, std::span<const Framework> known, Markers which) {
  const auto keys = mapped(lines, [](const Line& line) { return ".^." + dotted(line.name) + ".$."; });
  for (const auto& [form, markers] : known) {
    for (const std::string_view marker : split(markers, ' ')) {
      if (marker.starts_with('^') && which == Markers::certain) continue;
      const std::string part = fmt::format(".{}.", marker);
      const auto key = std::ranges::find_if(keys, [&](const std::string& each) { return contains_any(each, {part}); });
      if (key != keys.end()) refuse(lines[key - keys.begin()].place, form, lines[key - keys.begin()].name);
    }
  }
}

}  // namespace

void refuse_form(const Place& place, std::string_view form, std::string_view remedy) { refuse(place, {form, remedy}); }

void refuse_unsupported_text(const Text& text) {
  Place place = text.place();
  for (const auto& [extensions, form] : endings) {
    if (is_listed(lower_case(text.path().extension().string()), extensions)) refuse(place, form);
  }
  if (text.content().starts_with("#!/")) refuse(place, {"a script"});
  for (const std::string_view line : split_lines(text.content())) {
    const std::string_view word = line.substr(0, line.find(' '));
    const bool opens_block = trim(line).ends_with('{');
    if (opens_block && is_listed(word, "resource module provider variable data locals terraform"))
      refuse(place, terraform);
    if (word == "FROM" && line.find('=') == std::string_view::npos) refuse(place, {"a Dockerfile", ask_the_cluster});
    ++place.line;
  }
}

void refuse_unsupported(const Lines& lines, Markers which) {
  refuse_marked(lines, frameworks, which);
  for (const Line& line : lines) {
    // Read as properties, the lines of all its blocks would run together.
    if (which == Markers::all && (trim(line.value) == "{" || line.name == "}"))
      refuse(line.place, {"HOCON or another syntax with blocks in braces"});
  }
}

void refuse_helm_values(const Text& text, const Lines& lines) {
  const Framework values{helm, helm_markers};
  refuse_marked(lines, {&values, 1}, Markers::all);
  if (contains_any(text.file_name(), {"values"})) refuse(text.place(), helm);
}

void refuse_unread_lines(const Lines& lines) {
  for (const Line& line : lines) {
    if (is_misplaced(line, Among::any)) throw BadInput(line.place, misplaced_text(line));
  }
}

}  // namespace klamm::audit
