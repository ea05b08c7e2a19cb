// Which of the given applications a container's image holds. No manifest says, but names and variables show it.
#pragma once

#include "audit/read/containers/containers.h"

namespace klamm::audit {

class PackagedApplications {
 public:
  explicit PackagedApplications(const Reading& reading);

  // Whether its variables bear on one of them. If so, it gets that one's folder as `built_from`.
  bool link(Statements& statements, Container& container) const;

 private:
  std::set<std::filesystem::path> folders_;
  std::map<std::string, std::set<std::filesystem::path>> above_;  // the folders that hold any, by their own names
  std::set<std::string> wanted_;                                  // by the placeholders in settings for Kafka
};

}  // namespace klamm::audit
