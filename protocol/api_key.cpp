#include "protocol/api_key.h"

#include <array>

namespace klamm::protocol {
namespace {

#define KLAMM_KEY(enumerator, ...) ApiKey::enumerator,
constexpr std::array keys{KLAMM_APIS(KLAMM_KEY)};
#undef KLAMM_KEY

constexpr auto infos = [] {
  std::array<ApiInfo, api_key_count> table{};
#define KLAMM_INFO(enumerator, name, key, oldest, newest, flexible) table[key] = {#name, oldest, newest, flexible};
  KLAMM_APIS(KLAMM_INFO)
#undef KLAMM_INFO
  return table;
}();

constexpr ApiInfo unknown;

}  // namespace

const ApiInfo& api_info(ApiKey key) {
  const auto index = static_cast<uint16_t>(key);
  return index < infos.size() ? infos[index] : unknown;
}

std::optional<ApiKey> find_api(std::string_view name) {
  for (const ApiKey key : keys) {
    if (api_info(key).name == name) return key;
  }
  return std::nullopt;
}

std::span<const ApiKey> all_apis() { return keys; }

}  // namespace klamm::protocol
