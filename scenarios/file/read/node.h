// A YAML document as a tree whose every value knows its place, with the typed reads that the rest of the reader uses.
// A read that fails throws BadInput.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/file/read/keys.h"
#include "scenarios/model/origin.h"
#include "scenarios/model/spellings.h"
#include "sim/text/units.h"

namespace klamm::scenarios {

// A file, or a flag of the command line. It must outlive its nodes.
struct SourceText {
  explicit SourceText(std::string source_name, std::string_view content = {});

  std::string name;
  std::string text;

  // What is odd about that line and hard to see, such as a tab or a non-breaking space.
  [[nodiscard]] std::string hint(int line) const;
};

struct Node {
  enum class Kind : uint8_t { null, scalar, list, map };

  struct Entry {
    const Node& key;
    const Node& value;
  };

  const SourceText* source = nullptr;
  int line = 0;
  int column = 0;
  Kind kind = Kind::null;
  bool is_quoted = false;
  std::string scalar;
  std::string label;  // the key that it stands under
  std::vector<Node> keys;
  std::vector<Node> items;  // of a list, or of a map beside its keys
  size_t offset = 0;        // in the source, if that is UTF-8 with no byte order mark
  bool is_flow = false;     // in braces or brackets

  [[nodiscard]] Place place() const { return {source->name, line, column}; }
  // The model's checks take a node as the origin of its value.
  [[nodiscard]] Origin origin() const;
  operator Origin() const { return origin(); }
  [[noreturn]] void fail(const std::string& cause) const { origin().fail(cause); }
  [[noreturn]] void refuse(const std::string& cause) const { origin().refuse(cause); }
  // Refuses a value that has more of `what` than the limit.
  void check_limit(size_t count, int64_t limit, std::string_view what) const;

  [[nodiscard]] bool is_null() const { return kind == Kind::null; }
  [[nodiscard]] bool is_map() const { return kind == Kind::map; }
  [[nodiscard]] bool is_list() const { return kind == Kind::list; }
  // Whether it is this fixed word, in any letter case.
  [[nodiscard]] bool is(std::string_view word) const;

  // Nothing counts as an empty map or list, and a lone value as a list of one.
  [[nodiscard]] std::vector<Entry> entries() const;
  [[nodiscard]] std::span<const Node> list() const;
  void erase_entry(size_t position);

  [[nodiscard]] const std::string& text() const;  // exactly as given
  [[nodiscard]] std::string word() const;         // trimmed, and not empty
  [[nodiscard]] bool flag() const;
  [[nodiscard]] int64_t any_integer() const;
  [[nodiscard]] int64_t integer(int64_t min = 0, int64_t max = std::numeric_limits<int64_t>::max()) const;
  [[nodiscard]] int32_t small_integer(int32_t min = 0, int64_t max = std::numeric_limits<int32_t>::max()) const;
  [[nodiscard]] int64_t size(int64_t min, int64_t max = std::numeric_limits<int64_t>::max()) const;
  [[nodiscard]] sim::Duration duration() const;
  [[nodiscard]] sim::Duration signed_duration() const;
  // A number from 1, or nothing for `always`.
  [[nodiscard]] std::optional<int64_t> times() const;

  template <class Value, size_t count>
  [[nodiscard]] Value choice(const Spelling<Value> (&spellings)[count]) const {
    return spellings[index_among(words_of(spellings, &Spelling<Value>::word))].value;
  }
  [[nodiscard]] size_t index_among(std::span<const std::string_view> words) const {
    return origin().index_among(text(), words);
  }

  // Applies one of the parsers of units.h to `text`, and blames this node for what it refuses.
  template <class Result>
  [[nodiscard]] Result parsed(Result (*parse)(std::string_view), std::string_view text) const {
    try {
      return parse(text);
    } catch (const BadValue& error) {
      refuse(error.what());
    }
  }
};

// A map whose keys are fixed. Any other key, or one given twice in two spellings, is refused.
class Fields {
 public:
  Fields(const Node& node, std::span<const Key> table);

  [[nodiscard]] const Node* find(std::string_view key) const;
  [[nodiscard]] const Node& need(std::string_view key) const;
  // The one of these keys that is there; refuses two.
  [[nodiscard]] const Node* one_of(std::initializer_list<std::string_view> keys) const;

 private:
  const Node& node_;
  std::vector<std::pair<std::string_view, const Node*>> found_;
};

// Why a key of a map is unknown, where YAML's punctuation made it one: "{count: 1,000}", "{acks:all}". Else empty.
[[nodiscard]] std::string punctuation_hint(const Node::Entry& entry);

// All of a source as one value: a flag's, or words that a call was given.
[[nodiscard]] inline Node as_value(const SourceText& source) {
  return {.source = &source, .kind = Node::Kind::scalar, .scalar = source.text};
}

// The one document of a file, with aliases and `<<` expanded.
[[nodiscard]] Node parse_document(const SourceText& source);
// Every document of another program's file, less the empty ones. Tags are passed over.
[[nodiscard]] std::vector<Node> parse_documents(const SourceText& source);

// Lays a file's `fix` over the rest of it. Maps merge; lists, single values, `expect`, `schema` and `partitioner`
// replace; and the value `unset` removes its key.
[[nodiscard]] Node merged_with_fix(Node scenario, const Node& fix);

// The same tree in JSON. What reads as a number or a truth, and is not in quotes, becomes one.
[[nodiscard]] std::string json_text(const Node& node);

}  // namespace klamm::scenarios
