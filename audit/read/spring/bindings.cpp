#include "audit/read/spring/bindings.h"

#include <fmt/core.h>

#include <algorithm>

#include "audit/read/frameworks/parts.h"
#include "sim/text/words.h"

namespace klamm::audit {
namespace {

constexpr size_t most_bindings = 200;

std::string stream_key(std::string_view rest) { return fmt::format("spring.cloud.stream.{}", rest); }

std::string kafka_key(bool is_of_streams, std::string_view rest) {
  return fmt::format("spring.cloud.stream.kafka.{}{}", is_of_streams ? "streams." : "", rest);
}

// Of the module that has the file, if that is in its src/main/resources.
std::string_view build_file_of(Reading& reading, const std::string& file) {
  const size_t end = file.rfind("src/main/resources/");
  return end == std::string::npos ? "" : build_of(reading, file.substr(0, end));
}

enum class BinderKind : uint8_t { kafka, streams, other };

class BindingFinder {
 public:
  BindingFinder(Reading& reading, const SpringEnvironment& environment, const Place& place)
      : reading_(reading),
        environment_(environment),
        place_(place),
        binders_(environment.keys(stream_key("binders"))),
        plain_(std::make_shared<SpringEnvironment>(environment)) {
    for (const Line& alias : environment.entries(stream_key("function.bindings")))
      aliased_[uniform(alias.value)] = alias.name;
    if (binders_.size() > most_bindings) refuse_so_many();
    const std::string_view build = build_file_of(reading, place.file);
    builds_streams_ = contains_any(build, {"binder-kafka-streams"});
    builds_plain_ = contains_any(
        build, {"starter-stream-kafka", "binder-kafka<", "binder-kafka'", "binder-kafka\"", "binder-kafka:"});
    builds_other_ =
        contains_any(build, {"stream-rabbit", "binder-rabbit", "rocketmq", "kinesis", "pubsub", "solace", "pulsar"});
  }

  std::vector<Binding> find() {
    std::map<std::string, std::string> names;
    for (const char* map : {"bindings", "kafka.bindings", "kafka.streams.bindings"}) {
      const std::vector<std::string> keys = environment_.keys(stream_key(map));
      if (keys.size() > most_bindings) refuse_so_many();
      // Kafka's keys for a name that nothing else has are mostly left over from a renaming.
      const bool takes_all = names.empty();
      for (const std::string& name : keys) {
        if (takes_all || is_of_a_function(name)) names.emplace(uniform(name), name);
      }
    }
    for (const auto& [key, name] : names) add(name);
    if (names.empty() && (has("kafka") || !binders_.empty())) add_unnamed();
    std::ranges::stable_sort(bindings_, {}, &Binding::is_input);
    return std::move(bindings_);
  }

 private:
  [[noreturn]] void refuse_so_many() const {
    throw BadInput(place_, fmt::format("the bindings or binders are past the limit of {}", most_bindings));
  }

  [[nodiscard]] bool has(std::string_view rest) const { return environment_.has_any_under(stream_key(rest)); }

  // Whether spring.cloud.function.definition has the function that the name begins with.
  [[nodiscard]] bool is_of_a_function(const std::string& name) const {
    const size_t end = std::min(name.find("-in-"), name.find("-out-"));
    return end != std::string::npos &&
           std::ranges::count(split(environment_.text("spring.cloud.function.definition"), ';'), name.substr(0, end)) >
               0;
  }

  void add(const std::string& name) {
    Binding binding{.name = name, .application = &environment_};
    std::optional<Line> binder = binding.general("binder");
    if (!binder) binder = environment_.find(stream_key("default-binder"));
    if (binder && !binder->unknown.empty())
      return warn_of_placeholder(reading_.statements, binder->as("a binding's binder"));
    const std::string chosen = binder ? binder->value : only_binder();
    const BinderKind kind = chosen.empty() ? guessed_kind(name) : kind_of(chosen, name);
    if (kind == BinderKind::other) return;
    binding.is_of_streams = kind == BinderKind::streams;
    binding.environment = environment_of(chosen);
    binding.is_input = !name.empty() && is_input(name);
    bindings_.push_back(std::move(binding));
  }

  void add_unnamed() {
    add("");
    if (bindings_.empty()) return;
    Binding input = bindings_.front();
    input.is_input = true;
    const SpringEnvironment& own = *input.environment;
    if (own.has_any_under(input.binder_key("consumer-properties")) || has("kafka.default.consumer") ||
        has("default.consumer") || input.general("group"))
      bindings_.push_back(std::move(input));
  }

  [[nodiscard]] std::string only_binder() const {
    std::vector<std::string> candidates = binders_;
    std::erase_if(candidates, [&](const std::string& binder) {
      return !flag_in(reading_.statements, environment_.find(stream_key("binders." + binder + ".default-candidate")),
                      true);
    });
    return candidates.size() == 1 ? candidates.front() : "";
  }

  [[nodiscard]] BinderKind kind_of(const std::string& binder, const std::string& binding) const {
    const std::optional<Line> stated = environment_.find(stream_key("binders." + binder + ".type"));
    if (stated && !stated->unknown.empty()) warn_of_placeholder(reading_.statements, stated->as("a binder's type"));
    const std::string type = lower_case(stated ? stated->value : binder);
    if (is_listed(type, "kstream ktable globalktable")) return BinderKind::streams;
    if (type == "reactorkafka") {
      reading_.statements.doubt(place_, fmt::format("Klamm does not read the reactive Kafka binder; {}", give_the_log));
    }
    if (type != "kafka") return BinderKind::other;
    // A function of KStreams takes its own binder, whichever is the default.
    return environment_.find(stream_key("bindings." + binding + ".binder")) ? BinderKind::kafka
                                                                            : kafka_or_streams(binding);
  }

  // The class path decides, and the keys tell what is on it.
  BinderKind guessed_kind(const std::string& binding) {
    const auto is_set_up = [&](std::string_view other) {
      return has(other) || environment_.has_any_under(fmt::format("spring.{}", other));
    };
    const std::vector<std::string_view> others =
        split("rabbit rabbitmq rocketmq kinesis gcp solace pulsar eventhubs servicebus", ' ');
    const bool has_binder = has("kafka") || builds_plain_ || builds_streams_;
    if (builds_other_ || std::ranges::any_of(others, is_set_up)) {
      const auto has_it = [&](std::string_view other) { return has(fmt::format("{}.bindings.{}", other, binding)); };
      if (!has_binder || std::ranges::any_of(others, has_it)) return BinderKind::other;
    } else if (has_binder || environment_.has_any_under("spring.kafka")) {
      return kafka_or_streams(binding);
    } else if (reading_.is_found(place_.file)) {
      return BinderKind::other;
    }
    reading_.statements.assume(fmt::format("The bindings of {} that name no binder are to Kafka.", place_.file));
    return kafka_or_streams(binding);
  }

  [[nodiscard]] BinderKind kafka_or_streams(const std::string& binding) const {
    if (builds_plain_ != builds_streams_) return builds_streams_ ? BinderKind::streams : BinderKind::kafka;
    if (!has("kafka.streams") || has("kafka.bindings." + binding)) return BinderKind::kafka;
    const std::string function = binding.substr(0, std::min(binding.find("-in-"), binding.find("-out-")));
    const bool is_sure = !has("kafka.binder") || has("kafka.streams.binder.functions." + function) ||
                         has("kafka.streams.bindings." + binding) ||
                         has("kafka.streams.bindings." + function + "-in-0") ||
                         has("kafka.streams.bindings." + function + "-out-0");
    if (is_sure) return BinderKind::streams;
    // The Streams binder also takes its way to the brokers from the other.
    const bool is_plain =
        std::ranges::any_of(environment_.keys(kafka_key(false, "binder")), [](const std::string& key) {
          return !is_listed(uniform(key), "brokers defaultbrokerport jaas configuration");
        });
    reading_.statements.assume(fmt::format("The binding {} of {} is one of the {} binder.", in_quotes(binding),
                                           place_.file, is_plain ? "plain Kafka" : "Kafka Streams"));
    return is_plain ? BinderKind::kafka : BinderKind::streams;
  }

  std::shared_ptr<const SpringEnvironment> environment_of(const std::string& binder) {
    const std::string prefix = stream_key("binders." + binder);
    if (binder.empty() || !environment_.has_any_under(prefix + ".environment")) return plain_;
    std::shared_ptr<const SpringEnvironment>& nested = nested_[binder];
    if (!nested) {
      const bool inherits = flag_in(reading_.statements, environment_.find(prefix + ".inherit-environment"), true);
      nested = std::make_shared<SpringEnvironment>(environment_.nested(prefix + ".environment", inherits));
    }
    return nested;
  }

  [[nodiscard]] bool is_input(const std::string& name) const {
    const auto alias = aliased_.find(uniform(name));
    const std::string words = "." + dotted(alias == aliased_.end() ? name : alias->second) + ".";
    // A variable has lost the dashes of its name.
    if (contains_any(words, {".in.0.", ".in.1.", ".in.2.", "in0."})) return true;
    if (contains_any(words, {".out.0.", ".out.1.", ".out.2.", "out0."})) return false;
    const auto has_side = [&](std::string_view side) {
      return std::ranges::any_of(std::array{"", "kafka.", "kafka.streams."}, [&](const char* part) {
        return has(fmt::format("{}bindings.{}.{}", part, name, side));
      });
    };
    if (has_side("consumer") != has_side("producer")) return has_side("consumer");
    const bool reads =
        contains_any(words, {".in.", "input", "inbound", "sink", "consum", "listen", "subscri", "receiv"});
    const bool writes = contains_any(words, {".out.", "output", "outbound", "source", "producer", "publish", "send"});
    if (reads != writes) return reads;
    const bool has_group = environment_.find(stream_key("bindings." + name + ".group")).has_value();
    reading_.statements.assume(
        fmt::format("The binding {} of {} is an {}.", in_quotes(name), place_.file, has_group ? "input" : "output"));
    return has_group;
  }

  Reading& reading_;
  const SpringEnvironment& environment_;
  const Place& place_;
  std::vector<std::string> binders_;
  std::shared_ptr<const SpringEnvironment> plain_;
  std::map<std::string, std::shared_ptr<const SpringEnvironment>> nested_;
  std::map<std::string, std::string> aliased_;  // a function's own name for a binding, by the one that it is given
  bool builds_plain_ = false;                   // which binders the build file puts on the class path
  bool builds_streams_ = false;
  bool builds_other_ = false;
  std::vector<Binding> bindings_;
};

}  // namespace

std::optional<Line> Binding::general(const std::string& key) const {
  const std::optional<Line> fallback = application->find(stream_key("default." + key));
  const std::optional<Line> line =
      name.empty() ? fallback : application->find(stream_key("bindings." + name + "." + key));
  return line ? line : fallback;
}

std::optional<Line> Binding::own(const std::string& key) const {
  const std::optional<Line> fallback = environment->find(default_key(key));
  const std::optional<Line> line = environment->find(own_key(key));
  return line ? line : fallback;
}

Lines Binding::own_entries(const std::string& key) const {
  return overlaid(settings_under(*environment, default_key(key)), settings_under(*environment, own_key(key)));
}

std::string Binding::own_key(const std::string& key) const {
  if (name.empty()) return default_key(key);
  return kafka_key(is_of_streams, fmt::format("bindings.{}.{}.{}", name, is_input ? "consumer" : "producer", key));
}

std::string Binding::default_key(const std::string& key) const {
  return kafka_key(is_of_streams, fmt::format("default.{}.{}", is_input ? "consumer" : "producer", key));
}

std::string Binding::binder_key(const std::string& key) const { return kafka_key(is_of_streams, "binder." + key); }

Lines Binding::shared_settings(Statements& statements, protocol::Scope scope) const {
  const bool is_producer = scope == protocol::Scope::producer;
  const KafkaProperties boot = kafka_properties(statements, *environment);
  Lines lines = overlaid(is_producer ? boot.of_producer() : boot.of_consumer(statements),
                         known_to(scope, settings_under(*environment, binder_key("configuration"))));
  lines =
      overlaid(std::move(lines),
               settings_under(*environment, binder_key(is_producer ? "producer-properties" : "consumer-properties")));
  if (!is_producer) overrule(statements, lines, "Spring Cloud Stream", "enable.auto.commit", "false");
  return lines;
}

std::vector<Binding> kafka_bindings(Reading& reading, const SpringEnvironment& environment, const Place& place) {
  if (!environment.has_any_under("spring.cloud.stream")) return {};
  return BindingFinder{reading, environment, place}.find();
}

}  // namespace klamm::audit
