// A Spring Boot application's properties: its sources laid over each other, and looked up as Boot's binder does.
#pragma once

#include <ranges>

#include "audit/read/lines.h"

namespace klamm::audit {

// One of Boot's property sources.
struct Layer {
  Place place;
  Lines lines;
  Notation add{};  // takes a whole dotted key; may be null
  bool is_of_variables = false;
};

using Layers = std::vector<std::shared_ptr<const Layer>>;  // strongest first

// The form in which Boot compares names: `a.batch-size[0]` and `A.batchSize.0` are both "a.batchsize.0".
[[nodiscard]] std::string uniform(std::string_view name);

class SpringEnvironment {
 public:
  struct Property {
    std::string name;  // with dots, also if its line is a variable
    const Line* line;
    size_t rank;  // of its layer
  };

  explicit SpringEnvironment(Layers layers);
  // With the keys under `prefix` as a source of their own, on top or alone.
  [[nodiscard]] SpringEnvironment nested(const std::string& prefix, bool inherits) const;

  // Names are asked for with dashes, as in Boot's manual. What is returned has its placeholders filled in.

  // Nothing if it is empty.
  [[nodiscard]] std::optional<Line> find(const std::string& name) const;
  // Empty if it is not there. An unknown placeholder stays as it is.
  [[nodiscard]] std::string text(const std::string& name) const;
  [[nodiscard]] Lines list(const std::string& name) const { return items(written_list(name)); }
  // Of a map of texts, named by their keys.
  [[nodiscard]] Lines entries(const std::string& prefix) const;
  // Of a map of objects.
  [[nodiscard]] std::vector<std::string> keys(const std::string& prefix) const;
  [[nodiscard]] bool has_any_under(const std::string& prefix) const { return !under(prefix).empty(); }

  // The two halves of `list`, for a list whose placeholders refer to other sources.
  [[nodiscard]] Lines written_list(const std::string& name) const;
  [[nodiscard]] Lines items(const Lines& written) const;

  // Counts what the placeholders under `prefix` refer to as asked for.
  void follow_placeholders(const std::string& prefix) const;
  // What is in effect, and was neither asked for nor referred to.
  [[nodiscard]] std::vector<Property> unasked() const;
  [[nodiscard]] const Layer& layer_of(const Property& property) const { return *layers_[property.rank]; }

  // Of the weakest file with a key under `prefix`.
  [[nodiscard]] std::optional<Place> first_place(const std::string& prefix) const;
  // Adds a whole key to the strongest source that has keys nearest to `prefix`.
  [[nodiscard]] Notation notation_near(std::string prefix) const;

 private:
  using Index = std::map<std::string, std::vector<Property>>;  // by uniform name, strongest first

  [[nodiscard]] std::ranges::subrange<Index::const_iterator> under(const std::string& prefix) const;
  [[nodiscard]] const Property* strongest(const std::string& name, bool is_map_key = false) const;
  [[nodiscard]] const Property* referred_to(const std::string& key) const;
  [[nodiscard]] Line resolved(Line line) const;
  [[nodiscard]] std::string expand(std::string_view text, Line& line, int& budget) const;

  Layers layers_;
  Index index_;
  std::map<std::string, Property> as_written_;
  std::map<std::string, Property> variables_;  // by uniform name
  std::shared_ptr<std::set<std::string>> asked_ = std::make_shared<std::set<std::string>>();
};

// Boot's conversions. Each doubts an unknown placeholder and then takes the default, and refuses what Boot would.

[[nodiscard]] bool flag_in(Statements& statements, const std::optional<Line>& line, bool otherwise = false);
// One of `choices`, which spaces part, or empty.
[[nodiscard]] std::string choice_in(Statements& statements, const std::optional<Line>& line, std::string_view choices);

}  // namespace klamm::audit
