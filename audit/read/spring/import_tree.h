// The documents that Spring Boot has loaded so far, each under the one that imported it.
#pragma once

#include "audit/read/spring/locations.h"

namespace klamm::audit {

struct Document {
  ConfigFile file{.text = nullptr, .folder = std::nullopt};
  std::shared_ptr<const Layer> layer{};  // null for a place where Boot starts
  std::shared_ptr<const SpringEnvironment> own{};
  Lines on_profile{};  // any of these expressions
  std::optional<Line> on_platform{};
  bool has_legacy_condition = false;  // spring.profiles
  bool is_early = false;              // it was loaded before the profiles were known
};

class ImportTree {
 public:
  ImportTree(Statements& statements, Locations& locations, Layers launch);

  // Boot settles these one after the other, and follows the imports before and after each.
  std::optional<std::string> platform;
  std::optional<Profiles> profiles;

  void follow_imports();

  [[nodiscard]] bool is_active(const Document& document) const;
  // Strongest first.
  [[nodiscard]] std::vector<const Document*> documents() const;
  [[nodiscard]] SpringEnvironment environment() const;
  [[nodiscard]] const std::vector<const Text*>& texts() const { return texts_; }
  [[nodiscard]] bool has(const Text& text) const { return paths_.contains(text.path()); }

 private:
  struct Branch {
    Document document;
    Finder imports{};
    bool is_followed_early = false;
    bool may_rise = false;      // it is of a profile's file, and still under the document that imported that
    std::list<Branch> early{};  // strongest first; they beat `document`
    std::list<Branch> late{};   // loaded once the profiles were known; they beat `early`
  };

  void follow(Branch& branch);
  [[nodiscard]] std::list<Branch> load(const std::vector<ConfigFile>& files);
  [[nodiscard]] Document document_of(const ConfigFile& file, Layer layer) const;
  [[nodiscard]] Lines items_in(const Document& document, const std::string& name) const;
  static void gather(const Branch& branch, std::vector<const Document*>& documents);

  Statements& statements_;
  Locations& locations_;
  Layers launch_;
  Branch root_;
  size_t size_ = 0;
  std::vector<const Text*> texts_;
  std::set<std::filesystem::path> paths_;
};

}  // namespace klamm::audit
