// What must be rendered first, and the resources of other operators.
#pragma once

#include "audit/read/kubernetes/resources.h"

namespace klamm::audit {

// Whether a line that is no remark has the name of a setting that matters, in any syntax.
[[nodiscard]] bool mentions_a_setting(std::string_view text);
// As `refuse_form`. A file that was found in a folder is left, and rules out a pass.
void refuse_resource(Manifests& manifests, const Resource& resource, const Place& place, std::string_view form,
                     std::string_view remedy);

// A kustomization.yaml, or a patch in the form of JSON Patch.
[[nodiscard]] bool is_for_kustomize(const Text& text);
// Gives the patches and the kustomizations a kind of their own, so that none passes for a whole resource.
void mark_patches(Reading& reading, std::vector<Resource>& resources);
// Refuses each that has a say in Kafka's settings.
void refuse_unread_resources(Manifests& manifests);

}  // namespace klamm::audit
