// The forms that the audit does not read. Parts of them pass for forms that it does, so each is refused by its name.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "audit/read/forms.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

struct Form {
  std::string_view name;
  std::string_view remedy = "give it the settings in effect for the producer and the consumer, as properties";
};

constexpr std::string_view ask_the_cluster =
    "give it the brokers' properties, or the output of 'kafka-topics --describe'";

constexpr Form mirror_maker{"MirrorMaker"};
constexpr Form connect_worker{"a Kafka Connect worker"};
constexpr Form connector{"a Kafka Connect connector"};
constexpr Form streams{"Kafka Streams"};
constexpr Form ksql{"ksqlDB, a Kafka Streams application"};
constexpr Form terraform{"Terraform", ask_the_cluster};
constexpr Form helm{
    "a file of Helm values",
    "render the chart with 'helm template', and give it the Strimzi resources or the brokers' properties"};
constexpr Form variables{"a .env file", "give it the output of 'docker compose config', or the settings as properties"};

// Each marker is a run of whole words in a dotted key, of which `^` is the start and `$` the end. One that begins with
// `^` is not certain: it tells only what a whole file is for.
struct Framework {
  Form form;
  std::string_view markers;
};

// Where one is built on another, it comes first.
constexpr Framework frameworks[] = {
    {{"Spring Cloud Stream"}, "spring.cloud.stream"},
    {{"Quarkus or MicroProfile"}, "mp.messaging quarkus.kafka ^.quarkus"},
    {{"Micronaut"}, "^.micronaut ^.kafka.producers ^.kafka.consumers"},
    {{"Apache Camel"}, "camel.component.kafka"},
    {{"Alpakka or Pekko Connectors"}, "akka.kafka pekko.kafka"},
    {{"Debezium Server"}, "debezium.sink debezium.source"},
    {mirror_maker,
     "source.cluster.alias sync.group.offsets sync.topic.configs emit.checkpoints replication.policy.class "
     "checkpoints.topic.replication.factor offset.syncs.topic ^.clusters.$"},
    {connector, "connector.class ^.tasks.max ^.producer.override ^.consumer.override"},
    {connect_worker,
     "offset.storage config.storage.topic status.storage.topic key.converter value.converter ^.plugin.path"},
    {ksql, "ksql.streams ksql.service.id ksql.bootstrap.servers ^.ksql"},
    {streams,
     "kafka.streams processing.guarantee num.stream.threads num.standby.replicas default.key.serde "
     "default.value.serde streams.application.id ^.application.id ^.state.dir ^.commit.interval.ms"},
    {{"Schema Registry", ask_the_cluster}, "^.kafkastore"},
    {terraform, "^.terraform.version ^.resource.kafka ^.resource.aws ^.resource.confluent ^.resource.aiven"},
    {{"CloudFormation", ask_the_cluster}, "^.awstemplate.format.version"},
};

constexpr std::string_view helm_markers =
    "replica.count extra.config configuration.overrides override.configuration fullname.override name.override "
    "image.tag image.repository image.registry image.pull.policy extra.env.vars provisioning.topics ^.app.version.$";

struct Ending {
  std::string_view extensions;
  Form form;
};

constexpr Ending endings[] = {
    {".tf .tfvars .tfstate .hcl", terraform},
    {".env", variables},
    {".sh .bash .bat .ps1", {"a script"}},
    {".java .kt .scala .groovy .py .go .js .ts .cs .rs .rb .c .cpp", {"source code"}},
    {".xml", {"XML"}},
    {".toml", {"TOML"}},
};

[[noreturn]] void refuse_form(const Place& place, const Form& form, std::string_view sign = {}) {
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
      if (key != keys.end()) refuse_form(lines[key - keys.begin()].place, form, lines[key - keys.begin()].name);
    }
  }
}

void collect_names(const Node& node, Lines& names) {
  // As a container's variable has it.
  const std::string variable = text_at(node, {"name"});
  if (find_path(node, {"value"}) != nullptr || find_path(node, {"valueFrom"}) != nullptr)
    names.push_back({variable, "", node.place()});
  for (const Node& key : node.keys) names.push_back({key.scalar, "", key.place()});
  std::ranges::move(names_within(node.scalar, node.place()), std::back_inserter(names));
  for (const Node& item : node.items) collect_names(item, names);
}

}  // namespace

void refuse_unsupported_text(const std::string& file, std::string_view text) {
  const std::filesystem::path path{lower_case(file)};
  Place place{file, 1, 1};
  if (path.filename().string().starts_with(".env")) refuse_form(place, variables);
  for (const auto& [extensions, form] : endings) {
    if (is_listed(path.extension().string(), extensions)) refuse_form(place, form);
  }
  if (text.starts_with("#!/")) refuse_form(place, {"a script"});
  for (const std::string_view line : split_lines(text)) {
    const std::string_view word = line.substr(0, line.find(' '));
    const bool opens_block = trim(line).ends_with('{');
    if (opens_block && is_listed(word, "resource module provider variable data locals terraform"))
      refuse_form(place, terraform);
    if (word == "FROM" && line.find('=') == std::string_view::npos)
      refuse_form(place, {"a Dockerfile", ask_the_cluster});
    if (contains_any(line, {" sensitive=false synonyms={"}))
      refuse_form(place, {"the output of 'kafka-configs'", ask_the_cluster});
    ++place.line;
  }
}

void refuse_unsupported(const Lines& lines, Markers which) {
  for (const Line& line : lines) {
    const bool is_flow = contains_any(line.name, {"->"}) && line.name.ends_with(".enabled");
    if (is_flow) refuse_form(line.place, mirror_maker, line.name);
    if (line.name.ends_with("connector.class") && contains_any(line.value, {".Mirror"}))
      refuse_form(line.place, mirror_maker, line.name);
  }
  refuse_marked(lines, frameworks, which);
  for (const Line& line : lines) {
    // Read as properties, the lines of all its blocks would run together.
    if (which == Markers::all && (trim(line.value) == "{" || line.name == "}"))
      refuse_form(line.place, {"HOCON or another syntax with blocks in braces"});
  }
}

void refuse_helm_values(const std::string& file, const Lines& lines) {
  const Framework values{helm, helm_markers};
  refuse_marked(lines, {&values, 1}, Markers::all);
  if (contains_any(std::filesystem::path{file}.filename().string(), {"values"})) refuse_form({file, 1, 1}, helm);
}

void refuse_unread_lines(const Lines& lines) {
  for (const Line& line : lines) {
    const std::string_view name = line.name == "export" ? line.value : line.name;
    const std::string_view variable = name.substr(0, name.find('='));
    const bool is_variable = variable.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string::npos;
    if (is_variable && (contains_any(variable, {"KAFKA"}) || hides_setting(variable, Among::kafkas)))
      refuse_form(line.place, variables, variable);
  }
  for (const Line& line : lines) {
    if (is_misplaced(line, Among::any)) throw BadInput(line.place, misplaced_text(line));
  }
}

void refuse_unsupported_program(const Place& place, std::string_view image_or_command) {
  if (contains_any(image_or_command, {"-ui", "ksqldb-cli", "ksql-cli"})) return;
  if (contains_any(image_or_command, {"mirror-maker", "mirrormaker", "MirrorMaker"})) refuse_form(place, mirror_maker);
  if (contains_any(image_or_command, {"/cp-kafka-connect", "/cp-server-connect", "debezium/connect",
                                      "connect-distributed", "connect-standalone"})) {
    refuse_form(place, connect_worker);
  }
  if (contains_any(image_or_command, {"ksqldb-server", "ksql-server"})) refuse_form(place, ksql);
}

void check_other_document(const Node& document) {
  const std::string kind = text_at(document, {"kind"});
  const std::string group = text_at(document, {"apiVersion"});
  if (group.starts_with("kafka.strimzi.io/")) {
    if (kind.starts_with("KafkaMirrorMaker")) refuse_form(document.place(), mirror_maker, kind);
    if (kind.starts_with("KafkaConnect"))
      refuse_form(document.place(), kind == "KafkaConnector" ? connector : connect_worker, kind);
    if (kind == "KafkaBridge") refuse_form(document.place(), {"Strimzi's HTTP bridge"}, kind);
    if (is_listed(kind, "KafkaUser KafkaRebalance")) return;
  }
  if (group.starts_with("platform.confluent.io/"))
    refuse_form(document.place(), {"Confluent for Kubernetes", ask_the_cluster}, kind);
  if (kind == "HelmRelease") refuse_form(document.place(), helm, kind);
  // Another operator's cluster or topic.
  if (is_listed(kind, "Kafka KafkaCluster KafkaTopic Topic")) refuse_resource(document);

  Lines names;
  collect_names(document, names);
  const auto misplaced =
      std::ranges::find_if(names, [](const Line& line) { return hides_setting(line.name, Among::any); });
  if (misplaced != names.end() && is_resource(document)) refuse_resource(document);
  refuse_unsupported(names, Markers::certain);
  if (misplaced != names.end()) throw BadInput(misplaced->place, misplaced_text(*misplaced));
}

bool is_resource(const Node& document) {
  return find_path(document, {"apiVersion"}) != nullptr && find_path(document, {"kind"}) != nullptr;
}

void refuse_resource(const Node& document) {
  constexpr size_t longest_kind = 63;
  const std::string name = "a Kubernetes " + text_at(document, {"kind"}).substr(0, longest_kind);
  refuse_form(document.place(), {name, "give it the settings inside as files of their own"});
}

}  // namespace klamm::audit
