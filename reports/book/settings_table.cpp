#include "reports/book/settings_table.h"

#include <algorithm>
#include <map>

#include "protocol/settings/definitions.h"
#include "scenarios/model/in_effect.h"
#include "sim/text/figures.h"
#include "sim/text/words.h"

namespace klamm::reports {
namespace {

using protocol::Scope;
using protocol::Settings;

// By whose they are: "brokers", "topic orders", "producer shop".
std::map<std::string, Settings> all_settings(const scenarios::Scenario& scenario) {
  std::map<std::string, Settings> all;
  for (const scenarios::ClusterSpec& cluster : scenario.clusters) {
    all.emplace(cluster.name + " brokers", cluster.settings);
    if (cluster.controller_settings) all.emplace(cluster.name + " controllers", *cluster.controller_settings);
  }
  for (const scenarios::TopicSpec& topic : scenario.topics) {
    Settings settings =
        Settings::topic_defaults(settings_in_effect(*scenario.find_cluster(scenarios::cluster_of(topic.name))));
    settings.merge(topic.settings);
    all.emplace("topic " + topic.name, std::move(settings));
  }
  for (const scenarios::ProducerSpec& spec : scenario.producers) all.emplace("producer " + spec.name, spec.settings);
  for (const scenarios::ConsumerSpec& spec : scenario.consumers) {
    all.emplace("consumer " + spec.name, spec.settings);
    if (spec.output) all.emplace("the producer in " + spec.name, spec.output->settings);
  }
  return all;
}

bool names_setting(std::string_view text, std::string_view setting) {
  constexpr std::string_view punctuation = ".,;:\"";
  return std::ranges::any_of(split(text, ' '), [&](std::string_view word) {
    word.remove_prefix(std::min(word.find_first_not_of(punctuation), word.size()));
    word = word.substr(0, word.find('='));
    return word.substr(0, word.find_last_not_of(punctuation) + 1) == setting;
  });
}

std::string setting_text(const Settings& settings, std::string_view name) {
  if (!settings.exists(name)) return "not in Kafka " + settings.release().name();
  std::string value{settings.text(name)};
  if (value.empty()) return "none";
  const bool is_time = name.ends_with(".ms") || name.ends_with(".minutes");
  if (is_time && settings.duration(name) >= 1s && settings.duration(name) < sim::forever) {
    return fmt::format("{} ({})", value, span_text(settings.duration(name)));
  }
  return value;
}

Html setting_cell(const Settings* settings, std::string_view name) {
  if (settings == nullptr) return markup("<td></td>");
  const std::string text = setting_text(*settings, name);
  return settings->is_stated(name) ? markup("<td><b>{}</b></td>", text) : markup("<td>{}</td>", text);
}

// "1; from 3.0: all"
std::string defaults_text(Scope scope, std::string_view name) {
  std::string text;
  std::string last;
  for (const protocol::Release release : protocol::release_lines()) {
    const Settings defaults{scope, release};
    const std::string value = defaults.exists(name) ? setting_text(defaults, name) : last.empty() ? "" : "removed";
    if (value == last) continue;
    const bool is_oldest = release == protocol::release_lines().front();
    text += (text.empty() ? "" : "; ") + (is_oldest ? value : fmt::format("from {}: {}", release.name(), value));
    last = value;
  }
  return text;
}

bool is_changed(const Settings* before, const Settings& after, std::string_view name) {
  if (before == nullptr || before->scope() != after.scope()) return after.is_stated(name);
  return (before->is_stated(name) || after.is_stated(name)) && before->text(name) != after.text(name);
}

// Of a setting that several have, the words mean those who state it; failing that, topics and clients before brokers.
bool is_meant(const std::map<std::string, Settings>& all, const Settings& own, std::string_view name) {
  const auto goes_first = [&](const auto& entry) {
    const Settings& other = entry.second;
    return other.is_stated(name) ||
           (own.scope() == Scope::broker && other.scope() != Scope::broker && other.exists(name));
  };
  return own.is_stated(name) || std::ranges::none_of(all, goes_first);
}

}  // namespace

Html settings_table(const Lesson& lesson) {
  const std::map<std::string, Settings> plain = all_settings(lesson.plain);
  const std::map<std::string, Settings> fixed = all_settings(lesson.fixed);
  const std::string words = lesson.belief + " " + lesson.truth + " " + lesson.cure;
  // Owners with the same values share a row, and rows that the fix changes come first.
  std::map<std::tuple<bool, std::string_view, std::string>, std::vector<std::string>> owners;
  for (const auto& [owner, after] : fixed) {
    const auto found = plain.find(owner);
    const Settings* before = found == plain.end() ? nullptr : &found->second;
    for (const protocol::Definition* setting : protocol::definitions(after.scope())) {
      const bool changed = is_changed(before, after, setting->name);
      if (!changed && !(names_setting(words, setting->name) && is_meant(fixed, after, setting->name))) continue;
      const Html cells = markup("{}{}<td>{}</td>", setting_cell(before, setting->name),
                                setting_cell(&after, setting->name), defaults_text(after.scope(), setting->name));
      owners[{!changed, setting->name, cells.text}].emplace_back(trim(owner));
    }
  }
  Html rows;
  for (const auto& [row, names] : owners) {
    rows += markup(R"(<tr><th scope="row"><code>{}</code></th><td>{}</td>{}</tr>)", std::get<1>(row), list_text(names),
                   Html{std::get<2>(row)});
  }
  if (owners.empty()) return {};
  return markup(R"(<div class="card scroll" tabindex="0"><table class="figures settings"><thead><tr><th>Setting</th>)"
                R"(<th>Of</th><th>With the harm</th><th>With the cure</th><th>Kafka's default</th></tr></thead>)"
                R"(<tbody>{}</tbody></table></div><p class="note">Values in bold come from the file.</p>)",
                rows);
}

}  // namespace klamm::reports
