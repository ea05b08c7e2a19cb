// What a run did to its records. docs/results.md defines each count.
#pragma once

#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "klamm/types.h"

namespace klamm {

// Harm of one kind with one cause.
struct Finding {
  std::string kind;  // a count's name
  int64_t count = 0;
  bool violation = false;  // Kafka promises otherwise under these settings and faults
  std::string records;     // "shop-414 to shop-614"
  std::string cause;
  std::string advice;
};

class Verdict {
 public:
  // Whether lost, dropped, skipped, unprocessed, stuck and violations must be 0 unless they are named, as in a file.
  enum class Implied : bool { no, yes };

  // By any name that `expect` takes: "lost", "billing.skipped", "errors.TIMEOUT". A time is in microseconds.
  int64_t count(std::string_view name) const;
  std::vector<Finding> findings() const;
  // Why the run does not meet these, written as under `expect`: "{duplicated: 0, acked: '>= 90'}". Empty if it does.
  std::vector<std::string> unmet(std::string_view expectations, Implied implied = Implied::yes) const;

 private:
  friend class World;
  friend std::ostream& operator<<(std::ostream& out, const Verdict& verdict);
  struct Parts;

  explicit Verdict(sdk::Session& session, Duration settle_limit);

  std::shared_ptr<const Parts> parts_;
};

}  // namespace klamm
