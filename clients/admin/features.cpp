// The admin client's call that changes feature levels (KIP-584).
#include "clients/admin/admin.h"
#include "clients/admin/session.h"
#include "protocol/messages/update_features.h"

namespace klamm::clients {

void Admin::update_features(const std::vector<FeatureUpdate>& updates) {
  constexpr int8_t upgrade = 1;
  constexpr int8_t safe_downgrade = 2;
  protocol::UpdateFeaturesRequest request;
  request.feature_updates.reserve(updates.size());
  for (const auto& [name, level, is_downgrade] : updates)
    request.feature_updates.push_back({name, level, is_downgrade, is_downgrade ? safe_downgrade : upgrade});
  session_->keep_trying([&]() -> Attempt {
    const auto response = session_->call_any(request);
    if (!response) return unanswered;
    if (response->error_code != protocol::ErrorCode::none) return {response->error_code, response->error_message};
    return first_error(response->results);
  });
}

}  // namespace klamm::clients
