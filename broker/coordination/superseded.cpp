#include "broker/coordination/superseded.h"

#include <algorithm>
#include <set>
#include <string>

#include "protocol/records/batch.h"
#include "protocol/records/record.h"

namespace klamm::broker {

std::vector<sim::Bytes> without_superseded(std::span<const sim::Bytes> chunks) {
  std::set<std::string, std::less<>> later_keys;
  const auto is_needed = [&](protocol::BatchView batch) {
    if (batch.is_transactional() || batch.is_control() || !batch.is_intact()) return true;
    bool has_news = false;
    for (const protocol::RecordView& record : protocol::Records(batch)) {
      if (record.key && later_keys.contains(*record.key)) continue;
      if (record.key) later_keys.emplace(*record.key);
      has_news = true;
    }
    return has_news;
  };
  std::vector<sim::Bytes> needed;
  std::vector<protocol::BatchView> batches;
  for (auto chunk = chunks.rbegin(); chunk != chunks.rend(); ++chunk) {
    for (const protocol::BatchView batch : protocol::Batches(*chunk)) batches.push_back(batch);
    for (; !batches.empty(); batches.pop_back()) {
      const sim::ByteSpan bytes = batches.back().bytes();
      if (is_needed(batches.back()))
        needed.push_back(chunk->slice(static_cast<size_t>(bytes.data() - chunk->data()), bytes.size()));
    }
  }
  std::ranges::reverse(needed);
  return needed;
}

}  // namespace klamm::broker
