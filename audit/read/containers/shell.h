// As much of a shell as it takes to see which programs a script starts, and with which words. Nothing is ever run.
#pragma once

#include "audit/read/reading.h"

namespace klamm::audit {

// shell.cpp

// Its texts are parts of the script, with their quotes.
struct Step {
  enum class Kind : uint8_t { command, group, each, branch, repeat, function };
  // To the step before it.
  enum class Link : uint8_t { none, on_success, on_failure, pipe };
  enum class Input : uint8_t { none, file, word, document, literal_document };

  Kind kind = Kind::command;
  Link link = Link::none;
  std::vector<std::string_view> words;  // of `for`, its variable and then its items; of a function, its name
  std::vector<Step> test;
  std::vector<Step> body;
  std::vector<Step> otherwise;
  Input reads = Input::none;
  std::string_view input;
  std::string_view output;  // the file
  bool appends = false;
};

// Makes the best of a broken script.
[[nodiscard]] std::vector<Step> parse_shell(std::string_view script);
// Where the quote, escape, substitution or single letter that begins at `at` ends.
[[nodiscard]] size_t end_of_part(std::string_view text, size_t at, int depth = 0);
// The words of a command that no shell reads, as Compose parts them.
[[nodiscard]] std::vector<std::string> command_words(std::string_view text);

// shell_words.cpp

// A word or a script. What is unknown of it stands there as ${NAME}, or in backquotes.
struct Word {
  // An option or a NAME= that is also in the user's file, which may have it folded, quoted or escaped.
  struct Mark {
    size_t offset = 0;
    Place place;
    std::string before;  // its value; empty if that does not follow on the same line
  };

  std::string text;
  Place origin;
  std::vector<Mark> marks{};

  [[nodiscard]] const Place& place() const { return marks.empty() ? origin : marks.front().place; }
  [[nodiscard]] std::string unknown() const;
  // `piece` is a part of `text`.
  [[nodiscard]] Word part(std::string_view piece) const;
  void append(const Word& other);
  // The value of that name, at the place of this word.
  [[nodiscard]] Line line(std::string name, const Word& value) const;
  // Of NAME=VALUE.
  [[nodiscard]] Line setting() const;
  // "kafka-topics" of /opt/kafka/bin/kafka-topics.sh.
  [[nodiscard]] std::string program() const;
};

using Words = std::vector<Word>;

// Finds the marks of texts in the files that they came from.
class Marker {
 public:
  explicit Marker(Reading& reading) : reading_(reading) {}

  // Lines of one place are taken to follow each other there.
  [[nodiscard]] Word marked(const Line& line);
  [[nodiscard]] Word marked(const Text& text) { return marked({"", std::string{text.content()}, text.place()}); }
  void start_anew() { start_.clear(); }

 private:
  struct Cursor {
    size_t line = 0;
    size_t column = 0;
  };

  Reading& reading_;
  std::map<std::string, std::vector<std::string_view>> lines_;  // of each file
  std::string start_;
  Cursor cursor_;
};

class ShellVariables {
 public:
  // `given` supplies those that are not set and have no default. `are_all`: no others are set.
  ShellVariables(const Lines& variables, const Lines& given, bool are_all);

  // `raw` is a part of `script`.
  [[nodiscard]] Words fields(const Word& script, std::string_view raw);
  [[nodiscard]] Word joined(const Word& script, std::string_view raw);
  // As between double quotes.
  [[nodiscard]] Word document(const Word& script, std::string_view raw);
  // As `read` does with one line. Null if that is unknown.
  void read(const Words& arguments, const Word* line);
  // Whether that is all that is unknown of the word, and so it is empty.
  [[nodiscard]] bool is_unset(const Word& word) const;

  std::map<std::string, Words, std::less<>> values;  // "@" holds the arguments
  std::set<std::string> used;
  Words substitutions;  // the scripts of the $(...) that were met
  size_t bytes_made = 0;

 private:
  class Expansion;

  // The letters at which words are parted.
  [[nodiscard]] std::string separators() const;

  const Lines& given_;
  bool are_all_;
};

}  // namespace klamm::audit
