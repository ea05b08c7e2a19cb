#include "check/brokers/broker_watch.h"

#include "check/brokers/data_watch.h"
#include "check/brokers/offsets_watch.h"
#include "check/brokers/quorum_watch.h"
#include "check/brokers/transaction_watch.h"
#include "check/brokers/zookeeper_watch.h"

namespace klamm::brokers {
namespace {

// Under ZooKeeper, the controller tells each broker its roles with it.
constexpr auto leader_and_isr = static_cast<protocol::ApiKey>(4);

}  // namespace

struct BrokerWatch::State {
  State(sim::World& world, check::Sources& known, std::string_view cluster_id, const protocol::Settings& settings,
        int32_t voters)
      : sources(known),
        watched{world, std::string{cluster_id}, world.names().intern(cluster_id), settings},
        quorum(watched, decisions, voters) {
    for (LeaderListener* listener : std::initializer_list<LeaderListener*>{&data, &offsets, &transactions})
      replicas.listen(*listener);
  }

  // A step that the first event fires must not keep the others from the checker.
  void act(sim::Host& host, const std::function<void(WatchedNode&)>& action) {
    watched.world.publish_together([&] {
      try {
        action(watched.nodes.at(host.id()));
      } catch (const protocol::MalformedMessage& error) {
        sources.add_unreadable();
        host.log(sim::LogLevel::warn, "the checker cannot read what it sent or stored: {}", error.what());
      }
    });
  }

  void begin(WatchedNode& node, const Link& link, const sim::Bytes& frame) {
    protocol::Reader reader{frame};
    reader.int32();
    Exchange exchange{link, protocol::read_request_header(reader), reader.rest(), watched.world.event_count()};
    const bool is_readable = protocol::api_info(exchange.header.api).supports(exchange.header.version);
    if (is_readable && !link.is_served && !link.is_to_controller) data.ask(node, exchange);
    if (is_readable && link.is_served) hear(node, exchange);
    exchanges[{node.host.id(), link.connection, link.is_served}].push_back(std::move(exchange));
  }

  void hear(WatchedNode& node, const Exchange& exchange) {
    decisions.hear(node, exchange);
    if (exchange.link.is_to_controller) {
      if (exchange.header.api == protocol::ApiKey::fetch) quorum.hear(node, exchange.request<protocol::FetchRequest>());
      return;
    }
    data.hear(node, exchange);
    members.hear(node, exchange);
    offsets.hear(node, exchange);
    transactions.hear(node, exchange);
  }

  void end(WatchedNode& node, const Link& link, const sim::Bytes& frame) {
    // Those before it had acks=0.
    std::deque<Exchange>& open = exchanges[{node.host.id(), link.connection, link.is_served}];
    protocol::Reader reader{frame};
    reader.int32();
    const int32_t correlation_id = protocol::Reader{reader}.int32();
    while (!open.empty() && open.front().header.correlation_id != correlation_id) open.pop_front();
    if (open.empty()) return;
    const Exchange exchange = std::move(open.front());
    open.pop_front();
    const protocol::ApiKey api = exchange.header.api;
    if (api == leader_and_isr && link.is_served) return resume_leading(node);
    if (link.is_served && link.is_to_controller && api != protocol::ApiKey::fetch) quorum.answer(node);
    if (!protocol::api_info(api).supports(exchange.header.version)) return;
    protocol::read_response_header(reader, api, exchange.header.version);
    const sim::Bytes body = reader.rest();
    if (api == protocol::ApiKey::fetch) return end_fetch(node, exchange, body);
    if (!link.is_served || link.is_to_controller) return;
    data.answer(node, exchange, body);
    members.answer(node, exchange, body);
    offsets.answer(node, exchange, body);
    transactions.answer(node, exchange);
  }

  void end_fetch(WatchedNode& node, const Exchange& exchange, const sim::Bytes& body) {
    const Link& link = exchange.link;
    if (link.is_to_controller && !link.is_served) return;
    const auto response = exchange.read<protocol::FetchResponse>(body);
    if (link.is_to_controller) return quorum.answer(node, response);
    link.is_served ? data.answer(node, response) : data.learn(node, response);
  }

  // A broker that comes back before a controller has missed it leads on in its old epochs, and notes none anew.
  void resume_leading(WatchedNode& node) {
    for (const auto& [partition, epoch] : std::map{node.highest_epochs}) {
      const DecidedPartition* decided = watched.decided(partition);
      if (decided == nullptr || decided->leader != node.layout.id || decided->leader_epoch != epoch) continue;
      Replica* replica = replicas.open(node, partition);
      if (replica != nullptr && !replica->leads) replicas.lead(node, *replica, epoch);
    }
  }

  check::Sources& sources;
  Watched watched;
  ReplicaWatch replicas{watched};
  Decisions decisions{watched, replicas};
  QuorumWatch quorum;
  ZooKeeperWatch zookeeper{watched, decisions};
  DataWatch data{watched, replicas};
  MemberWatch members{watched, replicas};
  OffsetsWatch offsets{watched, replicas, members};
  TransactionWatch transactions{watched};
  std::map<std::tuple<sim::HostId, int64_t, bool>, std::deque<Exchange>> exchanges;  // by node, connection and side
};

BrokerWatch::BrokerWatch(sim::World& world, check::History& history, std::string_view cluster_id,
                         const protocol::Settings& settings, int32_t voters)
    : state_(std::make_unique<State>(world, history.sources(), cluster_id, settings, voters)) {
  if (voters > 0) return;
  for (const check::Metric metric :
       {check::Metric::one_controller_per_epoch, check::Metric::committed_metadata_is_kept})
    history.sources().hide(metric, "it is about KRaft's quorum, and ZooKeeper keeps the metadata");
}

BrokerWatch::~BrokerWatch() = default;

void BrokerWatch::add_node(sim::Host& host, NodeLayout layout) {
  state_->watched.nodes.emplace(host.id(), WatchedNode{host, std::move(layout)});
}

void BrokerWatch::started(sim::Host& host) {
  state_->act(host, [&](WatchedNode& node) {
    std::erase_if(state_->exchanges, [&](const auto& entry) { return std::get<0>(entry.first) == host.id(); });
    node.has_been_unfenced = false;
    node.replicas.clear();
    node.failed_disks.clear();
    node.latest_calendar = 0;
    state_->data.started(node);
    if (node.layout.quorum_disk != nullptr) state_->quorum.started(node);
    if (node.layout.zookeeper_disk != nullptr) state_->zookeeper.started(node);
    if (!node.layout.log_disks.empty())
      state_->watched.emit(node, events::BrokerStarted{state_->watched.cluster, node.layout.id});
  });
}

void BrokerWatch::received(sim::Host& host, const Link& link, const sim::Bytes& frame) {
  state_->act(host, [&](WatchedNode& node) {
    link.is_served ? state_->begin(node, link, frame) : state_->end(node, link, frame);
  });
}

void BrokerWatch::sending(sim::Host& host, const Link& link, const sim::Bytes& frame) {
  state_->act(host, [&](WatchedNode& node) {
    link.is_served ? state_->end(node, link, frame) : state_->begin(node, link, frame);
  });
}

void BrokerWatch::closed(sim::Host& host, const Link& link) {
  state_->exchanges.erase({host.id(), link.connection, link.is_served});
}

void BrokerWatch::file_changed(sim::Host& host, const FileTouch& touch) {
  state_->act(host, [&](WatchedNode& node) {
    if (&touch.disk == node.layout.quorum_disk) {
      state_->quorum.file_changed(node, touch);
    } else if (&touch.disk == node.layout.zookeeper_disk) {
      state_->zookeeper.file_changed(node, touch);
    } else if (std::ranges::count(node.layout.log_disks, &touch.disk) > 0) {
      state_->replicas.file_changed(node, touch);
    }
  });
}

void BrokerWatch::idle(sim::Host& host) {
  state_->act(host, [&](WatchedNode& node) {
    state_->replicas.idle(node);
    state_->members.idle(node);
  });
}

bool BrokerWatch::is_in_zookeeper(int32_t broker) const { return state_->zookeeper.has_session_of(broker); }

}  // namespace klamm::brokers
