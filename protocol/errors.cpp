#include "protocol/errors.h"

#include <array>

namespace klamm::protocol {
namespace {

enum class Kind { lasting, retriable, stale_metadata };

struct Error {
  ErrorCode code;
  std::string_view name;
  Kind kind;
};

#define KLAMM_ERROR(enumerator, name, code, kind) Error{ErrorCode::enumerator, #name, Kind::kind},
constexpr std::array errors{KLAMM_ERRORS(KLAMM_ERROR)};
#undef KLAMM_ERROR

static_assert(static_cast<size_t>(errors.back().code) + 2 == errors.size(), "codes run from -1 without a gap");

const Error& error_of(ErrorCode code) {
  const auto index = static_cast<unsigned>(static_cast<int>(code) + 1);
  return errors[index < errors.size() ? index : 0];
}

}  // namespace

std::string_view error_name(ErrorCode code) { return error_of(code).name; }

std::optional<ErrorCode> find_error(std::string_view name) {
  for (const Error& error : errors) {
    if (error.name == name) return error.code;
  }
  return std::nullopt;
}

bool is_retriable(ErrorCode code) { return error_of(code).kind != Kind::lasting; }

bool needs_metadata(ErrorCode code) { return error_of(code).kind == Kind::stale_metadata; }

}  // namespace klamm::protocol
