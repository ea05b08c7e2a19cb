#include "broker/groups/consumer/topic_balancer.h"

#include <algorithm>
#include <tuple>

namespace klamm::broker {
namespace {

int64_t load_of(const Assignee* member) { return std::ssize(member->target); }

// Goes round the members at the lowest load, and takes in the next ones as that load rises to theirs.
class Takers {
 public:
  explicit Takers(const std::vector<Assignee*>& by_load) : members_(by_load), level_(load_of(by_load.front()) - 1) {}

  int64_t level() const { return level_; }

  Assignee& next() {
    if (next_ == end_) {
      ++level_;
      while (end_ < members_.size() && load_of(members_[end_]) == level_) ++end_;
      next_ = 0;
    }
    return *members_.at(next_++);
  }

 private:
  const std::vector<Assignee*>& members_;
  int64_t level_;
  size_t next_ = 0;
  size_t end_ = 0;
};

// Likewise from the top down. Members with nothing left to give are moved out of the round, past its end.
class Givers {
 public:
  explicit Givers(std::vector<Assignee*>& by_load)
      : members_(by_load), level_(load_of(by_load.back()) + 1), begin_(by_load.size()), next_(begin_), end_(begin_) {}

  int64_t level() const { return level_; }

  // Null if none is left.
  Assignee* next(const auto& can_give) {
    while (true) {
      if (next_ <= begin_) begin_round();
      if (next_ == 0) return nullptr;
      if (Assignee* member = members_[--next_]; can_give(member)) return member;
      std::swap(members_[next_], members_[--end_]);
    }
  }

 private:
  void begin_round() {
    level_ = end_ <= begin_ && begin_ > 0 ? load_of(members_[begin_ - 1]) : level_ - 1;
    while (begin_ > 0 && load_of(members_[begin_ - 1]) == level_) --begin_;
    next_ = end_;
  }

  std::vector<Assignee*>& members_;
  int64_t level_;
  size_t begin_;
  size_t next_;  // one past the member whose turn it is
  size_t end_;
};

}  // namespace

TopicBalancer::TopicBalancer(const Uuid& topic_id, int32_t size, const std::vector<Assignee*>& members)
    : topic_id_(topic_id), size_(size), subscribers_(members) {
  std::erase_if(subscribers_, [&](const Assignee* member) { return !member->topics.contains(topic_id); });
}

bool TopicBalancer::goes_before(const TopicBalancer& other) const {
  // Java compares the halves of an id as signed numbers.
  const auto rank = [](const TopicBalancer& one, const TopicBalancer& rival) {
    return std::tuple{-one.size_ * std::ssize(rival.subscribers_), one.subscribers_.size(),
                      static_cast<int64_t>(one.topic_id_.high), static_cast<int64_t>(one.topic_id_.low)};
  };
  return rank(*this, other) < rank(other, *this);
}

std::vector<Assignee*> TopicBalancer::by_load() const {
  std::vector<Assignee*> sorted = subscribers_;
  std::ranges::stable_sort(sorted, {}, load_of);
  return sorted;
}

void TopicBalancer::deal_out_free() {
  const std::vector<Assignee*> sorted = by_load();
  Takers takers{sorted};
  for (PartitionIndex index = 0; index < size_; ++index) {
    const PartitionById partition{topic_id_, index};
    if (std::ranges::none_of(sorted, [&](const Assignee* member) { return member->target.contains(partition); }))
      takers.next().target.insert(partition);
  }
}

bool TopicBalancer::even_out() {
  std::vector<Assignee*> sorted = by_load();
  if (load_of(sorted.back()) - load_of(sorted.front()) <= 1) return false;
  Takers takers{sorted};
  Givers givers{sorted};
  // What a member gets in this pass, it does not pass on in it.
  PartitionSet moved;
  const auto highest_of = [&](const Assignee* member) -> const PartitionById* {
    const auto first = member->target.lower_bound({topic_id_, 0});
    for (auto held = member->target.lower_bound({topic_id_, PartitionIndex::of(size_)}); held != first;) {
      if (!moved.contains(*--held)) return &*held;
    }
    return nullptr;
  };
  const auto is_even = [&] { return givers.level() - takers.level() <= 1; };
  while (!is_even()) {
    Assignee* giver = givers.next(highest_of);
    if (giver == nullptr) break;
    Assignee& taker = takers.next();
    if (is_even()) break;
    const PartitionById partition = *highest_of(giver);
    giver->target.erase(partition);
    taker.target.insert(partition);
    moved.insert(partition);
  }
  return !moved.empty();
}

}  // namespace klamm::broker
