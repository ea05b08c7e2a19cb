// A Spring Boot application's properties: its files and documents laid over each other, for the profiles that are
// active.
#pragma once

#include "audit/read/spring/spring.h"

namespace klamm::audit {

struct SpringFile {
  std::string name;
  std::vector<Lines> documents;
};

[[nodiscard]] bool is_application(const std::string& file);

// The form in which Boot compares names: `batch-size`, `batchSize` and `batch_size` are one.
[[nodiscard]] std::string relaxed(std::string_view name);

class SpringEnvironment {
 public:
  // `files` are those of one application.
  SpringEnvironment(Statements& statements, const std::vector<const SpringFile*>& files, const ReadOptions& options);

  // Weakest first.
  [[nodiscard]] const Lines& lines() const { return lines_; }
  // Whether a placeholder that was resolved so far refers to this line.
  [[nodiscard]] bool is_referred_to(const Line& line) const { return referred_.contains(relaxed(line.name)); }
  // With its placeholders filled in from their defaults and from other keys.
  [[nodiscard]] Line resolved(Line line) const;

 private:
  void lay(const Lines& document);
  void choose_profiles(const std::vector<const SpringFile*>& overlays, const ReadOptions& options);
  [[nodiscard]] std::vector<std::string> profiles_under(const std::string& key) const;
  void refuse_missing_files(const std::vector<const SpringFile*>& files, const ReadOptions& options) const;
  [[nodiscard]] bool is_active(const Line& expression) const;
  [[nodiscard]] std::string expand(std::string_view text, Line& line, int& budget) const;

  Statements& statements_;
  Lines lines_;
  std::map<std::string, size_t> latest_;  // by relaxed name
  std::vector<std::string> profiles_;
  mutable std::set<std::string> referred_;
};

}  // namespace klamm::audit
