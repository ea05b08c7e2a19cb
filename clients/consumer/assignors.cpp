#include "clients/consumer/assignors.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace klamm::clients {

namespace {

struct AssignorNames {
  std::string_view protocol;
  std::string_view java_class;
};

// In the order of Assignor.
constexpr std::array<AssignorNames, 4> assignor_names{{{"range", "RangeAssignor"},
                                                       {"roundrobin", "RoundRobinAssignor"},
                                                       {"sticky", "StickyAssignor"},
                                                       {"cooperative-sticky", "CooperativeStickyAssignor"}}};

constexpr size_t nobody = SIZE_MAX;

// Members are known by their rank: static ones first, by instance id, so that a restart moves nothing (KIP-345).
struct Topic {
  const std::string* name;
  std::vector<size_t> readers;  // ascending
  std::vector<size_t> owners;   // by partition
  std::vector<size_t> previous_owners;
};

std::vector<const GroupMember*> ranked(const std::vector<GroupMember>& members) {
  std::vector<const GroupMember*> ranks;
  ranks.reserve(members.size());
  for (const GroupMember& member : members) ranks.push_back(&member);
  const auto key = [](const GroupMember* member) {
    return std::tuple{!member->instance_id, member->instance_id, member->id};
  };
  std::sort(ranks.begin(), ranks.end(), [&](auto* left, auto* right) { return key(left) < key(right); });
  return ranks;
}

std::vector<Topic> subscribed_topics(const std::vector<const GroupMember*>& members, const PartitionCounts& counts) {
  std::vector<Topic> topics;
  for (const auto& [name, count] : counts) {
    Topic topic{&name, {}, std::vector<size_t>(count, nobody), std::vector<size_t>(count, nobody)};
    for (size_t rank = 0; rank < members.size(); ++rank) {
      const std::vector<std::string>& wanted = members[rank]->topics;
      if (std::find(wanted.begin(), wanted.end(), name) != wanted.end()) topic.readers.push_back(rank);
    }
    if (!topic.readers.empty()) topics.push_back(std::move(topic));
  }
  return topics;
}

void assign_ranges(std::vector<Topic>& topics) {
  for (Topic& topic : topics) {
    const size_t share = topic.owners.size() / topic.readers.size();
    const size_t extras = topic.owners.size() % topic.readers.size();
    auto next = topic.owners.begin();
    for (size_t reader = 0; reader < topic.readers.size(); ++reader) {
      next = std::fill_n(next, share + (reader < extras ? 1 : 0), topic.readers[reader]);
    }
  }
}

void assign_in_turn(std::vector<Topic>& topics) {
  size_t turn = 0;
  for (Topic& topic : topics) {
    for (size_t& owner : topic.owners) {
      const auto reader = std::lower_bound(topic.readers.begin(), topic.readers.end(), turn);
      owner = reader == topic.readers.end() ? topic.readers.front() : *reader;
      turn = owner + 1;
    }
  }
}

// Only claims of the latest generation count: an older one is that of a member which missed a rebalance.
void note_previous_owners(std::vector<Topic>& topics, const std::vector<const GroupMember*>& members) {
  int32_t latest = -1;
  for (const GroupMember* member : members) latest = std::max(latest, member->generation);
  for (Topic& topic : topics) {
    for (size_t rank : topic.readers) {
      if (members[rank]->generation != latest) continue;
      for (const auto& [name, index] : members[rank]->owned) {
        if (name == *topic.name && static_cast<size_t>(index) < topic.owners.size()) {
          topic.previous_owners[index] = rank;
        }
      }
    }
  }
}

size_t least_loaded(const Topic& topic, const std::vector<size_t>& loads) {
  return *std::min_element(topic.readers.begin(), topic.readers.end(),
                           [&](size_t left, size_t right) { return loads[left] < loads[right]; });
}

// Moves one partition from the most loaded member that has one to spare, if possible one that is not its own anyway.
bool improve_balance(std::vector<Topic>& topics, std::vector<size_t>& loads) {
  size_t* chosen = nullptr;
  size_t receiver = nobody;
  std::pair<size_t, bool> best{};
  for (Topic& topic : topics) {
    const size_t lightest = least_loaded(topic, loads);
    for (size_t index = 0; index < topic.owners.size(); ++index) {
      size_t& owner = topic.owners[index];
      const std::pair merit{loads[owner], owner != topic.previous_owners[index]};
      if (loads[owner] <= loads[lightest] + 1 || merit < best) continue;
      best = merit;
      chosen = &owner;
      receiver = lightest;
    }
  }
  if (chosen == nullptr) return false;
  --loads[*chosen];
  ++loads[receiver];
  *chosen = receiver;
  return true;
}

// KIP-54: as even as can be, and within that with as few moves as can be.
void assign_stickily(std::vector<Topic>& topics, const std::vector<const GroupMember*>& members) {
  note_previous_owners(topics, members);
  std::vector<size_t> loads(members.size());
  for (Topic& topic : topics) {
    topic.owners = topic.previous_owners;
    for (size_t owner : topic.owners) {
      if (owner != nobody) ++loads[owner];
    }
  }
  std::sort(topics.begin(), topics.end(), [](const Topic& left, const Topic& right) {
    return std::pair{left.readers.size(), *left.name} < std::pair{right.readers.size(), *right.name};
  });
  for (Topic& topic : topics) {
    for (size_t& owner : topic.owners) {
      if (owner != nobody) continue;
      owner = least_loaded(topic, loads);
      ++loads[owner];
    }
  }
  while (improve_balance(topics, loads)) {
  }
}

void withhold_moved(std::vector<Topic>& topics) {
  for (Topic& topic : topics) {
    for (size_t index = 0; index < topic.owners.size(); ++index) {
      const size_t previous = topic.previous_owners[index];
      if (previous != nobody && previous != topic.owners[index]) topic.owners[index] = nobody;
    }
  }
}

}  // namespace

std::optional<Assignor> find_assignor(std::string_view name) {
  constexpr std::string_view package = "org.apache.kafka.clients.consumer.";
  if (name.starts_with(package)) name.remove_prefix(package.size());
  for (size_t index = 0; index < assignor_names.size(); ++index) {
    if (name == assignor_names[index].protocol || name == assignor_names[index].java_class) {
      return static_cast<Assignor>(index);
    }
  }
  return std::nullopt;
}

std::string_view protocol_name(Assignor assignor) { return assignor_names[static_cast<size_t>(assignor)].protocol; }

std::vector<Partitions> assign_partitions(Assignor assignor, const std::vector<GroupMember>& members,
                                          const PartitionCounts& counts) {
  const std::vector<const GroupMember*> ranks = ranked(members);
  std::vector<Topic> topics = subscribed_topics(ranks, counts);
  switch (assignor) {
    case Assignor::range: assign_ranges(topics); break;
    case Assignor::round_robin: assign_in_turn(topics); break;
    case Assignor::sticky: assign_stickily(topics, ranks); break;
    case Assignor::cooperative_sticky:
      assign_stickily(topics, ranks);
      withhold_moved(topics);
      break;
  }
  std::vector<Partitions> shares(members.size());
  for (const Topic& topic : topics) {
    for (size_t index = 0; index < topic.owners.size(); ++index) {
      if (topic.owners[index] == nobody) continue;
      shares[ranks[topic.owners[index]] - members.data()].push_back({*topic.name, protocol::PartitionIndex::of(index)});
    }
  }
  for (Partitions& share : shares) std::sort(share.begin(), share.end());
  return shares;
}

}  // namespace klamm::clients
