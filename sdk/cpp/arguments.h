// A call's arguments as the tree of a scenario file, so that the file's reader checks them and words the errors.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "klamm/types.h"
#include "scenarios/file/read/node.h"

namespace klamm::api {

// It must outlive its nodes.
class Arguments {
 public:
  using Fields = std::vector<std::pair<std::string, script::Node>>;

  // Errors begin with `call`.
  explicit Arguments(std::string call) : source_(std::move(call)) {}

  script::Node text(std::string_view value) const;
  script::Node number(int64_t value) const { return text(std::to_string(value)); }
  script::Node list(const std::vector<std::string>& values) const;
  script::Node list(std::vector<script::Node> items) const;
  script::Node map(Fields fields) const;
  script::Node config(const Config& settings) const;

  [[noreturn]] void refuse(const std::string& cause) const { throw script::BadInput({source_.name}, cause); }

 private:
  script::Source source_;
};

}  // namespace klamm::api
