// A file that appears whole or not at all.
#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace klamm::cli {

// Every member throws scenarios::BadInput if the file cannot be written.
class OutputFile {
 public:
  // Checks at once that it can be. "-" is standard output; that, a pipe or a device takes each write as it comes.
  explicit OutputFile(std::string path);

  void write(std::string_view text);
  // Until this, an older file of that name stays as it was, however the program ends.
  void commit();

 private:
  struct Close {
    void operator()(std::FILE* file) const;
  };

  [[noreturn]] void fail() const;
  // Makes an empty file beside the destination, and sets `name` to its path.
  [[nodiscard]] std::unique_ptr<std::FILE, Close> create_sibling(std::string& name) const;

  std::string path_;
  std::string destination_;  // with links followed; empty if there is nothing to rename
  std::unique_ptr<std::FILE, Close> file_;
};

[[nodiscard]] std::optional<OutputFile> open_if_asked(const std::optional<std::string>& path);

void write_whole(const std::string& path, std::string_view text);

// Refuses a folder that can be neither made nor written to, and makes nothing.
void check_folder(const std::string& folder, const std::string& remedy);
void make_folder(const std::string& folder);

// Refuses two outputs to one place, and an output over one of the inputs. Returns whether one goes to standard output.
bool check_outputs(const std::vector<std::optional<std::string>>& outputs, const std::vector<std::string>& inputs);

}  // namespace klamm::cli
