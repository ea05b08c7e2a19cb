// The verbs that go through the admin client.
#pragma once

#include "scenarios/run/stage.h"

namespace klamm::scenarios {

[[nodiscard]] bool is_administrative(Verb verb);

// Hands the step to its cluster's administrator. `on_failure` is told if the cluster refuses it or never answers.
void administer(const Step& step, Stage& stage, std::function<void(const std::string& cause)> on_failure);

}  // namespace klamm::scenarios
