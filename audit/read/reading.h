// One reading of a team's files: the texts, which of them are used, and what they have stated so far.
#pragma once

#include <list>

#include "audit/read/lines.h"

namespace klamm::audit {

// A program whose settings come from its variables and from several files, as Spring's and Quarkus's do.
struct Application {
  Place place;
  std::string name;                  // of its container, if it has one
  std::vector<const Text*> files;    // that were given or found, all of one folder; its reader opens the rest
  std::vector<const Text*> mounted;  // into its container, weakest first; they lie over `files`
  Lines variables;                   // of its container and then of --env, weakest first
  Notation add_variable;             // takes the variable's name; null without a container
  std::string command;               // of its container, which may have -D and -- options
  std::filesystem::path built_from;  // the folder of its container's image, if that is known
};

class Reading {
 public:
  explicit Reading(const ReadOptions& options) : options(options) {}

  const ReadOptions& options;
  Statements statements;
  // What is read last, when all that belongs together is known.
  std::vector<Application> applications;  // containers that run no broker
  std::vector<Source> connect_workers;
  std::vector<Source> connectors;

  // Each is read by its form, unless another reader has used it by then.
  void add(const File& file);
  void add(const Text& provided) { added_.push_back(&provided); }
  // A text that `find` knows, and that is read on its own only if it is added too.
  const Text& provide(const std::filesystem::path& path, const Node& value);
  [[nodiscard]] const std::vector<const Text*>& added() const { return added_; }

  // A text that was added, or else the regular file at that path. Null if there is none. `open` also uses it.
  const Text* find(const std::filesystem::path& path);
  const Text* open(const std::filesystem::path& path);
  // The paths of the texts and files directly in a folder, sorted.
  [[nodiscard]] std::vector<std::filesystem::path> list(const std::filesystem::path& folder) const;

  // A text that is used is part of the verdict, and is not read again on its own.
  void use(const Text& text);
  [[nodiscard]] bool is_used(const Text& text) const { return used_.contains(text.path()); }
  // Those that the used texts are, or stand in.
  [[nodiscard]] std::set<std::string> used_files() const;
  // Whether it was found in a folder, and not named by the user.
  [[nodiscard]] bool is_found(const std::string& file) const { return found_.contains(file); }
  // No part of the verdict, and yet no error: the file of a profile that is not active.
  void leave(const Text& text, const std::string& reason);

  // Reads one thing, such as a Compose project, that `file` is the main part of. `read` returns whether it found
  // anything about Kafka. If not, what it stated and used is undone. So it is if the file was found in a folder and
  // `read` throws BadInput or has a doubt; that file is then left.
  bool attempt(const std::string& file, const std::function<bool()>& read);
  [[nodiscard]] bool is_left(const std::string& file) const { return left_.contains(file); }

  [[nodiscard]] Statements finish();

 private:
  const Text& keep(const Text& text);
  void leave_file(const std::string& file, const std::string& reason, bool rules_out_a_pass);

  std::shared_ptr<std::list<Text>> texts_ = std::make_shared<std::list<Text>>();
  std::map<std::filesystem::path, const Text*> by_path_;
  std::vector<const Text*> added_;
  std::set<std::filesystem::path> used_;
  std::vector<const Text*> used_in_order_;
  std::set<std::string> found_;
  std::map<std::string, LeftFile> left_;
};

}  // namespace klamm::audit
