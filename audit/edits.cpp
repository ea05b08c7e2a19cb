#include "audit/edits.h"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/settings/definitions.h"

namespace klamm::audit {
namespace {

using protocol::Settings;

std::vector<Settings::Stated> changes_between(const Settings& before, const Settings& after) {
  std::vector<Settings::Stated> changes = after.stated();
  std::erase_if(changes, [&](const Settings::Stated& each) { return std::ranges::count(before.stated(), each) > 0; });
  return changes;
}

class Editor {
 public:
  Editor(const Setup& setup, const Setup& cured) : setup_(setup), cured_(cured), cluster_(*setup.cluster) {}

  std::vector<Edit> edit() {
    edit_client(setup_.producer, cured_.producer);
    edit_client(setup_.consumer, cured_.consumer);
    for (const TopicStatement* topic : setup_.stated_topics) edit_topic(*topic);
    edit_cluster();
    return std::move(edits_);
  }

 private:
  // Where it stands, if it does.
  void write(const Value* stated, const Notation& add, std::string_view name, const std::string& value) {
    if (stated != nullptr && stated->text == value) return;
    if (stated != nullptr && !stated->frame.before.empty()) {
      const Edit::Kind kind = stated->place.line > 0 ? Edit::Kind::replace : Edit::Kind::elsewhere;
      return add_edit(edits_, {kind, stated->place, stated->frame.before + value + stated->frame.after});
    }
    if (!add) return;
    Edit edit = add(name, value);
    const bool only_shows = edit.kind == Edit::Kind::elsewhere || edit.kind == Edit::Kind::run;
    if (stated != nullptr && only_shows) edit.place = stated->place;
    add_edit(edits_, std::move(edit));
  }

  static const Value* value_in(const Config& config, std::string_view name) {
    const auto found = config.find(name);
    return found == config.end() ? nullptr : &found->second;
  }

  void edit_client(const Client& before, const Client& after) {
    const protocol::Scope scope = before.settings.scope();
    for (const auto& [name, value] : changes_between(before.settings, after.settings)) {
      // A statement has librdkafka's settings under the names of their Java twins.
      const protocol::Definition* definition = protocol::find_definition(scope, name);
      for (const ClientStatement* client : before.stated) {
        const auto stated = std::ranges::find_if(client->config, [&](const auto& entry) {
          return protocol::find_definition(scope, entry.first) == definition;
        });
        write(stated == client->config.end() ? nullptr : &stated->second, client->add, name, value);
      }
    }
  }

  void edit_topic(const TopicStatement& topic) {
    for (const auto& [name, value] : changes_between(setup_.topic, cured_.topic))
      write(value_in(topic.config, name), topic.add, name, value);
    if (cured_.replicas != setup_.replicas &&
        (topic.replicas || topic.keys.contains("replicas") || cluster_.nodes.empty()))
      write(value_in(topic.keys, "replicas"), topic.add, "replicas", std::to_string(cured_.replicas));
  }

  void edit_cluster() {
    const auto broker_changes = changes_between(setup_.broker, cured_.broker);
    const auto controller_changes =
        setup_.controller ? changes_between(*setup_.controller, *cured_.controller) : broker_changes;
    for (const NodeStatement& node : cluster_.nodes) {
      for (const auto& [name, value] : node.is_broker ? broker_changes : controller_changes)
        write(value_in(node.config, name), node.add, name, value);
    }
    if (cured_.brokers != setup_.brokers)
      write(value_in(cluster_.keys, "brokers"), nullptr, "brokers", std::to_string(cured_.brokers));
    if (cured_.ephemeral != setup_.ephemeral)
      write(value_in(cluster_.keys, "storage"), nullptr, "storage", "persistent-claim");
    for (const auto& [name, level] : cured_.features) {
      if (setup_.features.contains(name) && setup_.features.at(name) == level) continue;
      write(
          value_in(cluster_.features, name),
          [&](std::string_view feature, std::string_view value) {
            const std::string option =
                feature == "metadata.version" ? "--metadata " : fmt::format("--feature {}=", feature);
            return Edit{Edit::Kind::run, cluster_.place,
                        fmt::format("kafka-features --bootstrap-server HOST:PORT upgrade {}{}", option, value)};
          },
          name, level);
    }
  }

  const Setup& setup_;
  const Setup& cured_;
  const Cluster& cluster_;
  std::vector<Edit> edits_;
};

}  // namespace

void add_edit(std::vector<Edit>& edits, Edit edit) {
  const size_t last_line = edit.text.rfind('\n');
  for (Edit& other : edits) {
    if (other.kind != edit.kind || other.place.describe("") != edit.place.describe("")) continue;
    if (other.text == edit.text) return;
    if (last_line == std::string::npos || !other.text.starts_with(edit.text.substr(0, last_line + 1))) continue;
    if (other.text.find(edit.text.substr(last_line)) == std::string::npos) other.text += edit.text.substr(last_line);
    return;
  }
  edits.push_back(std::move(edit));
}

std::vector<Edit> edits_between(const Setup& setup, const Setup& cured) { return Editor{setup, cured}.edit(); }

}  // namespace klamm::audit
