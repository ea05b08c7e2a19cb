// Builds the tree from yaml-cpp's events. yaml-cpp's own tree would keep the first of two equal keys, read only the
// first document and expand aliases without bound.
#include <fmt/core.h>
#include <utf8.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "scenarios/file/read/node.h"
#include "scenarios/model/limits.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

// yaml-cpp lets a quote that is left open run on to the next one, over lines that are not indented under its key.
bool quote_runs_on(std::string_view text, const YAML::Mark& mark) {
  if (constexpr std::string_view bom = "\xef\xbb\xbf"; text.starts_with(bom)) text.remove_prefix(bom.size());
  const auto open = static_cast<size_t>(mark.pos);
  if (open >= text.size() || (text[open] != '"' && text[open] != '\'')) return false;
  const size_t line_start = open - std::min<size_t>(mark.column, open);
  const size_t indent = text.find_first_not_of(' ', line_start) - line_start;
  if (line_start + indent == open) return false;
  for (size_t at = open + 1; at < text.size() && text[at] != text[open]; ++at) {
    if (text[at] == '\\' && text[open] == '"') ++at;
    if (at >= text.size() || text[at] != '\n') continue;
    const size_t next = text.find_first_not_of(' ', at + 1);
    if (next < text.size() && text[next] != '\n' && text[next] != '\r' && next - at - 1 <= indent) return true;
  }
  return false;
}

void set_label(Node& node, const std::string& label) {
  node.label = label;
  if (!node.is_list()) return;
  for (Node& item : node.items) set_label(item, label);
}

// What a value costs with its aliases expanded.
struct Weight {
  int64_t values = 0;
  int64_t bytes = 0;
  int64_t depth = 0;
};

enum class Dialect : uint8_t { scenario, foreign };

class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(const SourceText& source, Dialect dialect) : source_(source), dialect_(dialect) {}

  std::vector<Node> take() { return std::move(documents_); }

  // The last value so far, if it is in quotes and ends in the way that an unclosed one would.
  [[nodiscard]] const std::optional<Node>& suspect_quote() const { return suspect_quote_; }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // yaml-cpp makes an endless row of empty documents out of a stray comma.
    if (mark.pos == document_start_) make(mark, Node::Kind::null).fail("broken YAML: unexpected text");
    document_start_ = mark.pos;
    anchored_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(make(mark, Node::Kind::null), anchor, {.values = 1});
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end())
      make(mark, Node::Kind::null).fail("this alias contains itself, so it expands past any limit");
    charge(mark, found->second.weight);
    add(found->second.node, YAML::NullAnchor, found->second.weight);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node = make(mark, Node::Kind::scalar, tag);
    if (!utf8::is_valid(value)) node.fail("this text is not UTF-8; save the file as UTF-8");
    if (tag == "!" && dialect_ == Dialect::scenario && quote_runs_on(source_.text, mark))
      node.fail("broken YAML: this quote is not closed before the next key");
    suspect_quote_.reset();
    if (tag == "!" && (value.ends_with(' ') || value.ends_with('\n'))) suspect_quote_ = node;
    node.scalar = value;
    node.is_quoted = tag == "!" || tag.ends_with(":str");
    const Weight weight{.values = 1, .bytes = static_cast<int64_t>(value.size())};
    charge(mark, weight);
    add(std::move(node), anchor, weight);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open(mark, make(mark, Node::Kind::list, tag), anchor, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(mark, make(mark, Node::Kind::map, tag), anchor, style);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Subtree {
    Node node;
    Weight weight;
    YAML::anchor_t anchor = YAML::NullAnchor;
  };

  Node make(const YAML::Mark& mark, Node::Kind kind, std::string_view tag = "?") const {
    Node node{.source = &source_, .line = mark.line + 1, .column = mark.column + 1, .kind = kind};
    node.offset = static_cast<size_t>(std::max(mark.pos, 0));
    constexpr std::string_view standard = "tag:yaml.org,2002:";
    constexpr std::string_view harmless[] = {"str", "int", "float", "bool", "map", "seq"};
    const bool is_harmless = tag.starts_with(standard) &&
                             std::count(std::begin(harmless), std::end(harmless), tag.substr(standard.size())) > 0;
    if (tag != "?" && tag != "!" && !is_harmless && dialect_ == Dialect::scenario)
      node.fail("YAML reads a value that starts with ! as a tag; put it in quotes");
    return node;
  }

  void charge(const YAML::Mark& mark, Weight weight) {
    total_.values += weight.values;
    total_.bytes += weight.bytes;
    std::string excess;
    if (total_.values > limits::values) excess = fmt::format("{} values, with its aliases expanded", limits::values);
    if (total_.bytes > limits::text_bytes)
      excess = fmt::format("{} MiB, with its aliases expanded", limits::text_bytes >> 20);
    if (std::ssize(open_) + weight.depth > limits::nesting)
      excess = fmt::format("{} levels of nesting", limits::nesting);
    if (!excess.empty()) make(mark, Node::Kind::null).fail("the file is past the limit of " + excess);
  }

  void open(const YAML::Mark& mark, Node node, YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
    node.is_flow = style == YAML::EmitterStyle::Flow;
    const Weight weight{.values = 1, .depth = 1};
    charge(mark, weight);
    open_.push_back({std::move(node), weight, anchor});
  }

  void close() {
    Subtree done = std::move(open_.back());
    open_.pop_back();
    if (done.node.is_map()) finish_map(done.node);
    add(std::move(done.node), done.anchor, done.weight);
  }

  void add(Node node, YAML::anchor_t anchor, Weight weight) {
    if (anchor != YAML::NullAnchor) anchored_[anchor] = {node, weight};
    if (open_.empty()) {
      if (node.is_null()) return;
      if (!documents_.empty() && dialect_ == Dialect::scenario)
        node.fail("a second YAML document starts here, after a --- or by its indentation; a file holds one scenario");
      documents_.push_back(std::move(node));
      return;
    }
    Subtree& parent = open_.back();
    parent.weight.values += weight.values;
    parent.weight.bytes += weight.bytes;
    parent.weight.depth = std::max(parent.weight.depth, weight.depth + 1);
    const bool is_key = parent.node.is_map() && parent.node.keys.size() == parent.node.items.size();
    if (is_key && dialect_ == Dialect::foreign && node.is_list() && node.items.size() == 1) {
      // Spring's [linger.ms], without its quotes.
      node.scalar = "[" + node.items[0].scalar + "]";
      node.kind = Node::Kind::scalar;
      node.items.clear();
    }
    if (is_key && dialect_ == Dialect::foreign && node.is_null()) {
      // Quarkus's key for the value of the map's own name.
      node.scalar = "~";
      node.kind = Node::Kind::scalar;
    }
    if (is_key && node.kind != Node::Kind::scalar)
      node.fail("a key must be a name; if this is a template, render it first");
    (is_key ? parent.node.keys : parent.node.items).push_back(std::move(node));
  }

  // kubectl takes the last of two equal keys, and rendered charts do have such.
  void drop_overwritten_keys(Node& map) const {
    const Node& root = open_.empty() ? map : open_.front().node;
    const auto first_keys = std::span{root.keys}.first(std::min<size_t>(root.keys.size(), 4));
    if (dialect_ == Dialect::scenario || std::ranges::count(first_keys, "apiVersion", &Node::scalar) == 0) return;
    std::map<std::string, size_t> last;
    for (size_t i = 0; i < map.keys.size(); ++i) last[map.keys[i].scalar] = i;
    if (last.size() == map.keys.size()) return;
    std::vector<Node> keys = std::exchange(map.keys, {});
    std::vector<Node> values = std::exchange(map.items, {});
    for (size_t i = 0; i < keys.size(); ++i) {
      if (last[keys[i].scalar] != i) continue;
      map.keys.push_back(std::move(keys[i]));
      map.items.push_back(std::move(values[i]));
    }
  }

  // Of the map that is being finished: whether it stands under that key, so many levels up.
  bool is_under(size_t levels, std::string_view key) const {
    if (open_.size() < levels) return false;
    const std::vector<Node>& keys = open_[open_.size() - levels].node.keys;
    return !keys.empty() && keys.back().is(key);
  }

  void finish_map(Node& map) const {
    constexpr size_t longest_label = 64;
    drop_overwritten_keys(map);
    std::vector<Node> keys = std::exchange(map.keys, {});
    std::vector<Node> values = std::exchange(map.items, {});
    std::map<std::string, int> lines;
    const Node* merged = nullptr;
    const bool has_passwords = dialect_ == Dialect::scenario && is_under(1, "users") && is_under(2, "security");
    for (size_t i = 0; i < keys.size(); ++i) {
      const Node& key = keys[i];
      if (values[i].is_null()) {
        // In {password: a,b} the rest of the secret becomes a key, which no message may show.
        if (i > 0 && keys[i - 1].line == key.line && (has_passwords || names_a_secret(keys[i - 1].scalar))) {
          keys[i - 1].fail("a comma cuts this value short; put it in quotes");
        }
        values[i].line = key.line;  // yaml-cpp places it at whatever comes next
        values[i].column = key.column;
      }
      if (const auto [first, is_new] = lines.emplace(key.scalar, key.line); !is_new) {
        key.fail(fmt::format("duplicate key {}; it is also on line {}", in_quotes(key.scalar), first->second));
      }
      set_label(values[i], key.scalar.substr(0, longest_label));
      if (key.scalar == "<<" && !key.is_quoted) {
        merged = &values[i];
      } else {
        map.keys.push_back(key);
        map.items.push_back(std::move(values[i]));
      }
    }
    if (merged == nullptr) return;
    for (const Node& other : merged->list()) {
      for (const auto& [key, value] : other.entries()) {
        if (!lines.emplace(key.scalar, key.line).second) continue;
        map.keys.push_back(key);
        map.items.push_back(value);
      }
    }
  }

  const SourceText& source_;
  Dialect dialect_;
  std::vector<Node> documents_;
  std::optional<Node> suspect_quote_;
  int document_start_ = -1;
  std::vector<Subtree> open_;
  std::map<YAML::anchor_t, Subtree> anchored_;
  Weight total_;
};

std::string in_plain_words(const std::string& message) {
  namespace yaml = YAML::ErrorMsg;
  if (message == yaml::END_OF_MAP_FLOW) return "a { is not closed, or a comma is missing";
  if (message == yaml::END_OF_SEQ_FLOW) return "a [ is not closed, or a comma is missing";
  if (message == yaml::END_OF_MAP || message == yaml::END_OF_SEQ) return "this does not line up with what is above it";
  if (message == yaml::MAP_VALUE) return "unexpected colon; check the indentation, or put the text in quotes";
  if (message == yaml::EOF_IN_SCALAR) return "a quote is not closed";
  if (message.starts_with(yaml::INVALID_ESCAPE)) return "unknown escape after a backslash; use single quotes";
  // The rest of such a message is the user's text, which may be a secret.
  return message.substr(0, message.find(':'));
}

std::optional<YAML::Exception> parse(const std::string& text, TreeBuilder& builder) {
  std::istringstream stream{text};
  try {
    YAML::Parser parser{stream};
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    return error;
  }
  return std::nullopt;
}

// yaml-cpp lets an unclosed quote swallow the rest of a file that ends in a line break, but not of one that does not.
bool ends_inside_quotes(const SourceText& source, Dialect dialect) {
  TreeBuilder builder{source, dialect};
  try {
    const std::optional<YAML::Exception> error = parse(source.text + "####", builder);
    return error && error->msg == YAML::ErrorMsg::EOF_IN_SCALAR;
  } catch (const BadInput&) {
    return false;
  }
}

std::vector<Node> documents_of(const SourceText& source, Dialect dialect) {
  TreeBuilder builder{source, dialect};
  const std::optional<YAML::Exception> error = parse(source.text, builder);
  if (builder.suspect_quote() && ends_inside_quotes(source, dialect)) {
    builder.suspect_quote()->fail("broken YAML: this quote is not closed");
  }
  if (!error) return builder.take();
  const Node at{
      .source = &source, .line = std::max(error->mark.line, 0) + 1, .column = std::max(error->mark.column, 0) + 1};
  at.fail("broken YAML: " + in_plain_words(error->msg));
}

}  // namespace

SourceText::SourceText(std::string source_name, std::string_view content)
    : name(std::move(source_name)), text(content) {
  if (text.find('\0') != std::string::npos) return;  // UTF-16, which yaml-cpp decodes
  // yaml-cpp does not take a lone CR for the line break that it is.
  for (size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
}

Node parse_document(const SourceText& source) {
  std::vector<Node> documents = documents_of(source, Dialect::scenario);
  if (documents.empty()) throw BadInput({source.name, 1, 1}, "the file is empty, or holds only comments");
  return std::move(documents.front());
}

std::vector<Node> parse_documents(const SourceText& source) { return documents_of(source, Dialect::foreign); }

}  // namespace klamm::scenarios
