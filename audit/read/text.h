// A file as text, or a file inside another, as the entry of a ConfigMap is.
#pragma once

#include <filesystem>

#include "audit/read/files.h"
#include "scenarios/file/read/node.h"

namespace klamm::audit {

using scenarios::Node;

// The lines that give one thing its settings, weakest first, and how more are added.
struct Source {
  Place place;
  std::string name;
  Lines lines;
  Notation add;
};

// It parses its content when that is first asked for, and then throws BadInput if it is broken.
class Text {
 public:
  // Throws BadInput if it is no text.
  explicit Text(const File& file);
  // The value of a key in YAML: a text, or a map that stands for a document. Places are those in the outer file.
  Text(const std::filesystem::path& path, const Node& value);
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::string file_name() const { return path_.filename().string(); }
  [[nodiscard]] Place place(int line = 1, int column = 1) const;
  // Whether the places of its parts are their own. They are not inside a quoted or folded value.
  [[nodiscard]] bool has_exact_places() const { return has_exact_places_; }

  // In UTF-8, without a byte order mark. Of a file past the limit, its start.
  [[nodiscard]] std::string_view content() const { return content_; }
  [[nodiscard]] bool is_whole() const { return !more_; }
  // The next piece behind `content`; empty at the end.
  [[nodiscard]] std::string more() const;
  [[nodiscard]] bool has_bom() const { return has_bom_; }
  [[nodiscard]] bool is_utf16() const { return encoding_ != Encoding::utf8; }

  // Or JSON. Otherwise it is taken for Java's properties.
  [[nodiscard]] bool is_yaml() const;
  // The documents of YAML; none of properties.
  [[nodiscard]] const std::vector<Node>& nodes() const;
  // Of either syntax: each document's values under dotted keys. `#---` parts those of properties.
  [[nodiscard]] const std::vector<Lines>& documents() const;
  // Adds a dotted key to that document.
  [[nodiscard]] Notation notation(size_t document = 0) const;
  // All its documents as one.
  [[nodiscard]] Source source() const;

 private:
  enum class Encoding : uint8_t { utf8, utf16_little, utf16_big };

  [[nodiscard]] std::string decoded(std::string_view bytes) const;
  void move_into_place(Node& node) const;

  std::filesystem::path path_;
  Place origin_;  // of its first character; every line starts at that column
  bool has_exact_places_ = true;
  Encoding encoding_ = Encoding::utf8;
  bool has_bom_ = false;
  std::function<std::string()> more_;
  mutable std::u16string half_a_pair_;  // that the last piece ended in
  std::string content_;
  mutable std::optional<bool> is_yaml_;
  mutable std::optional<scenarios::SourceText> source_;
  mutable std::optional<std::vector<Node>> nodes_;
  mutable std::optional<std::vector<Lines>> documents_;
};

}  // namespace klamm::audit
