// A call's arguments as the tree of a scenario file, so that the file's reader checks them and words the errors.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "klamm/types.h"
#include "scenarios/file/read/node.h"

namespace klamm::sdk {

// It must outlive its nodes.
class Arguments {
 public:
  using Fields = std::vector<std::pair<std::string, scenarios::Node>>;

  // Errors begin with `call`.
  explicit Arguments(std::string call) : source_(std::move(call)) {}

  scenarios::Node text(std::string_view value) const;
  scenarios::Node number(int64_t value) const { return text(std::to_string(value)); }
  scenarios::Node list(const std::vector<std::string>& values) const;
  scenarios::Node list(std::vector<scenarios::Node> items) const;
  scenarios::Node map(Fields fields) const;
  scenarios::Node config(const Config& settings) const;

  [[noreturn]] void refuse(const std::string& cause) const { throw scenarios::BadInput({source_.name}, cause); }

 private:
  scenarios::Source source_;
};

}  // namespace klamm::sdk
