// One process's or topic's settings by Kafka's names: stated values over the defaults of a release.
//
//   Settings settings{Scope::producer, release};
//   settings.set("linger.ms", "20ms");
//   sim::Duration linger = settings.duration("linger.ms");
//
// Read each once into a plain struct. Reading a name that is not in the table (definitions.h) is a defect.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/settings/release.h"
#include "sim/time.h"

namespace klamm::protocol {

enum class Scope : uint8_t { broker, topic, producer, consumer, admin, librdkafka, group };

// An unknown name or a value that Kafka would refuse. The message says which, and never holds a secret.
class BadSetting : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Definition;

class Settings {
 public:
  struct Stated {
    std::string_view name;  // of a librdkafka setting: its main name, not an alias
    std::string value;      // as Kafka would take it: "604800000" for "7d"

    friend bool operator==(const Stated&, const Stated&) = default;
  };

  explicit Settings(Scope scope = Scope::broker, Release release = default_release);

  // A topic's settings on this broker. Its names read what is set later, else the broker's counterpart
  // (retention.ms: log.retention.ms, .minutes, .hours), else the default. Make one and copy it for each topic.
  [[nodiscard]] static Settings topic_defaults(const Settings& broker) { return inheriting(Scope::topic, broker); }
  // Likewise for a group: consumer.session.timeout.ms reads group.consumer.session.timeout.ms.
  [[nodiscard]] static Settings group_defaults(const Settings& broker) { return inheriting(Scope::group, broker); }

  // Takes Kafka's own forms, and durations ("7d") or sizes ("16KiB") where the setting is one. A setting that this
  // release lacks is checked and then ignored. Throws BadSetting.
  void set(std::string_view name, std::string_view value);
  void unset(std::string_view name);
  // States all that `other` states.
  void merge(const Settings& other);

  // Whether this release has the setting. One that it lacks still reads, as the default of the nearest release with it.
  [[nodiscard]] bool exists(std::string_view name) const;
  // Whether it was set here, rather than left to a default or to the broker.
  [[nodiscard]] bool is_stated(std::string_view name) const;
  // False if it is not stated and has no default, as log.retention.ms or transactional.id. Those read as 0 or empty.
  [[nodiscard]] bool has_value(std::string_view name) const;

  [[nodiscard]] int64_t integer(std::string_view name) const;
  // In the setting's own unit, be that ms, seconds, minutes or hours. A negative value (-1) or a huge one
  // (Long.MAX_VALUE) reads as sim::forever.
  [[nodiscard]] sim::Duration duration(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name) const;
  [[nodiscard]] double number(std::string_view name) const;
  // One of a fixed choice reads in Kafka's spelling, whatever was typed: acks as "0", "1" or "all" (and as the integer
  // -1), and librdkafka's auto.offset.reset as "earliest", "latest" or "none". Valid until the next change.
  [[nodiscard]] std::string_view text(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> list(std::string_view name) const;

  [[nodiscard]] Scope scope() const { return scope_; }
  [[nodiscard]] Release release() const { return release_; }
  // In order of name.
  [[nodiscard]] const std::vector<Stated>& stated() const { return stated_; }

  friend bool operator==(const Settings&, const Settings&) = default;

 private:
  [[nodiscard]] static Settings inheriting(Scope scope, const Settings& broker);
  [[nodiscard]] const Definition& definition(std::string_view name) const;
  [[nodiscard]] std::string_view value_of(const Definition& definition) const;

  Scope scope_;
  Release release_;
  std::vector<Stated> stated_;
  std::vector<Stated> inherited_;
};

}  // namespace klamm::protocol
