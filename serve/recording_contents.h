// What a recording holds, as JSON Lines. No world is run for it, so it is the same in every version.
#pragma once

#include <functional>

#include "serve/recording.h"

namespace klamm::serve {

using LineSink = std::function<void(const std::string& line)>;

// Each step that was posted, whether or not it was taken.
void list_steps(const Recording& recording, const LineSink& sink);
// Each record of each Produce request, retries included.
void list_records(const Recording& recording, const LineSink& sink);

}  // namespace klamm::serve
