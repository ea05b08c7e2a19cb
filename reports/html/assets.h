// The files of assets/, compiled in.
#pragma once

#include <string_view>

namespace klamm::reports::assets {

extern const std::string_view style;   // every style sheet
extern const std::string_view script;  // every script
extern const std::string_view tour;

}  // namespace klamm::reports::assets
