// What Klamm knows of each verb. The table itself, and the function of each row, are in scenarios/run/verbs.cpp.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace klamm::scenarios {

struct Shape;        // scenarios/file/shapes.h
struct StepContext;  // scenarios/run/faults.h

struct VerbRow {
  // What it acts on. Only the network can be hit of a real client, whose connections are all that Klamm holds.
  enum class Class : uint8_t { network, process, disk, time, admin };

  enum Trait : uint8_t {
    drawn = 1 << 0,           // the fuzzer draws it, under `faults: all`
    drawn_if_named = 1 << 1,  // only if `faults.kinds` names it
    no_fault = 1 << 2,        // it ends a fault, or changes nothing that exists
    needs_process = 1 << 3,   // it is not counted as played on hosts that are down
    starts_host = 1 << 4,
    awaited = 1 << 5,  // the next step waits until the hosts have stopped
    in_turn = 1 << 6,  // it is done to the first host, and passes itself on to the others
  };

  std::string_view name;
  Class acts_on;
  const Shape& shape;                           // of its arguments
  void (*perform)(const StepContext& context);  // once for each host, or once in all if the step has no targets
  void (*undo)(const StepContext& context);     // when its `for` ends; null if it takes none
  int traits;
  std::string_view help;  // for the JSON Schema

  [[nodiscard]] bool has(int any_of_traits) const { return (traits & any_of_traits) != 0; }
};

// A reference to a row: Verb{"kill"}.
class Verb {
 public:
  Verb(const VerbRow& row) : row_(&row) {}
  // It is a defect if there is none of that name.
  explicit Verb(std::string_view name);

  const VerbRow* operator->() const { return row_; }
  bool operator==(const Verb&) const = default;

 private:
  const VerbRow* row_;
};

inline constexpr std::string_view where_verbs_are_listed =
    "; the verbs, such as kill, stop, isolate and intercept, are listed in scenarios.md";

[[nodiscard]] std::span<const VerbRow> all_verbs();
// What `faults: all` stands for.
[[nodiscard]] std::vector<Verb> usual_faults();
[[nodiscard]] inline bool acts_on_network(Verb verb) { return verb->acts_on == VerbRow::Class::network; }

}  // namespace klamm::scenarios
