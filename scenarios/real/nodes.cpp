#include "scenarios/real/nodes.h"

#include "check/wire/frame_cutter.h"
#include "protocol/codec.h"
#include "protocol/events/controller.h"
#include "scenarios/model/scenario.h"
#include "scenarios/real/first_requests.h"
#include "scenarios/real/installed.h"
#include "scenarios/real/java.h"
#include "scenarios/real/prepared.h"
#include "sim/events.h"
#include "sim/guest/process.h"
#include "sim/network.h"
#include "sim/text/words.h"

namespace klamm::real {
namespace {

// Passes whole frames on, which is how `intercept` and Klamm's clients need them, and shows each to the checker.
class WatchedConversation final : public sim::guest::Conversation {
 public:
  WatchedConversation(brokers::BrokerWatch& watch, sim::Host& host, brokers::Link link)
      : watch_(watch), host_(host), link_(link) {}

  void forward(sim::ByteSpan bytes, sim::Socket& socket) override {
    sim::Bytes piece = sim::Bytes::copy_of(bytes);
    while (const std::optional<sim::Bytes> frame = sent_.cut(piece)) {
      watch_.sending(host_, link_, *frame);
      socket.send(*frame);
    }
  }

  void heard(const sim::Bytes& whole) override try {
    sim::Bytes piece = whole;
    while (const std::optional<sim::Bytes> frame = is_garbled_ ? std::nullopt : heard_.cut(piece))
      watch_.received(host_, link_, *frame);
  } catch (const protocol::MalformedMessage&) {
    is_garbled_ = true;  // and the node hangs up
  }

  void closed() override { watch_.closed(host_, link_); }

 private:
  brokers::BrokerWatch& watch_;
  sim::Host& host_;
  brokers::Link link_;
  wire::FrameCutter sent_{INT32_MAX};
  wire::FrameCutter heard_{INT32_MAX};
  bool is_garbled_ = false;
};

// The storage tool reads the settings as a broker does, and throws what the broker would only log.
void check_settings(const scenarios::RealKafka& kafka, const std::string& properties) {
  try {
    static_cast<void>(run_tool(kafka, {{"server.properties", S_IFREG | 0644, properties}},
                               {"kafka.tools.StorageTool", "info", "--config", "server.properties"}));
  } catch (const std::runtime_error& complaint) {
    // It also complains that nothing is formatted.
    if (contains_any(complaint.what(), {"Exception"})) throw;
  }
}

}  // namespace

Nodes::Nodes(sim::World& world, check::History& history, scenarios::ClusterSpec spec, std::vector<NodeRole> controllers)
    : world_(world),
      spec_(std::move(spec)),
      controllers_(std::move(controllers)),
      watch_(world, history, scenarios::id_of_cluster(spec_.name), spec_.settings,
             spec_.has_real_zookeeper() ? 0 : spec_.controllers) {
  world.observe(*this);
  try {
    kafka_ = prepare(spec_);
    lists_classes_ = is_being_prepared(kafka_);
    if (!spec_.has_real_zookeeper()) bootstrap_files_ = bootstrap_files(spec_, kafka_);
    if (!has_logger(kafka_))
      check_settings(kafka_, server_properties(spec_, {"broker-1", 1, true, spec_.combined}, controllers_));
    if (!has_logger(kafka_) && spec_.controller_settings)
      check_settings(kafka_, server_properties(spec_, controllers_.front(), controllers_));
  } catch (const std::runtime_error& error) {
    const std::string_view cause = error.what();
    const bool is_too_old = contains_any(cause, {"UnsupportedClassVersionError"});
    throw scenarios::BadInput{spec_.place, fmt::format("cannot start Kafka {}: {}{}", spec_.real->version, cause,
                                                       is_too_old ? "; " + java_advice(*spec_.real) : "")};
  }
}

sim::Host& Nodes::add(const NodeRole& role) {
  sim::Host& host =
      world_.add_host(role.host, [this, index = nodes_.size()](sim::Host& self) { run(self, nodes_[index]); });
  Node& node = nodes_.emplace_back(role, world_, host);
  const auto mount = [&](const std::string& folder, std::string_view disk) {
    node.files.mount(folder, host.disk(disk));
    return node.disks.emplace_back(folder, &host.disk(disk)).second;
  };
  brokers::NodeLayout layout{role.id};
  for (const std::string& name : role.is_broker ? spec_.log_directories() : std::vector<std::string>{})
    layout.log_disks.push_back(mount(folder_of_directory(spec_, name), name));
  // To the checker, the loss of a disk named "metadata" excuses a quorum that forgets.
  if (!spec_.has_real_zookeeper() || role.is_controller || lists_classes_) {
    sim::Disk* disk = mount(std::string{metadata_folder}, role.is_controller ? "metadata" : "metadata copy");
    if (role.is_controller) (is_zookeeper(role) ? layout.zookeeper_disk : layout.quorum_disk) = disk;
  }
  watch_.add_node(host, std::move(layout));
  if (const std::string address = address_of(role.host); address != role.host)
    world_.network().forward({address, broker_port}, {role.host, broker_port});
  return host;
}

void Nodes::install(const sim::Host& host, protocol::Release release) {
  if (!upgrades_.contains(release)) {
    scenarios::ClusterSpec upgraded = spec_;
    upgraded.real = find_kafka_beside(*spec_.real, release);
    if (!upgraded.real) throw std::runtime_error{missing_beside(*spec_.real, release)};
    upgrades_.emplace(release, prepare(upgraded));
  }
  std::ranges::find(nodes_, host.name(), [](const Node& node) { return node.role.host; })->upgrade =
      &upgrades_.at(release);
}

// As an operator's script would, before each start: a disk that has been wiped is formatted anew.
void Nodes::format(Node& node) const {
  for (const auto& [folder, disk] : node.disks) {
    const std::string path = folder + "/meta.properties";
    if (node.files.exists(path)) continue;
    if (folder == metadata_folder && node.role.is_controller) node.files.load(bootstrap_files_);
    // From 3.7 a node adds an id for the directory itself.
    node.files.write(path, fmt::format("version=1\ncluster.id={}\nnode.id={}\n", scenarios::id_of_cluster(spec_.name),
                                       node.role.id));
  }
}

sim::guest::Launch Nodes::launch_of(sim::Host& host, Node& node) const {
  const bool is_kafka = !is_zookeeper(node.role);
  if (!spec_.has_real_zookeeper()) format(node);
  const sim::Network& network = world_.network();
  if (network.advertises_address(host.id())) node.role.advertised = sim::address_text(network.address_of(host.id()));
  std::string properties = is_kafka ? server_properties(spec_, node.role, controllers_) : zookeeper_properties();
  // Under ZooKeeper it stands for the feature levels, which stay. One that is stated comes later, and wins.
  if (is_kafka && node.upgrade != nullptr && spec_.has_real_zookeeper()) {
    const protocol::Release oldest = std::min(release_of(kafka_), release_of(*node.upgrade));
    properties.insert(0,
                      fmt::format("inter.broker.protocol.version={}.{}\n", oldest.major_number, oldest.minor_number));
  }
  node.files.write("server.properties", properties);
  std::vector<std::string> arguments{is_kafka ? "kafka.Kafka" : "org.apache.zookeeper.server.ZooKeeperServerMain",
                                     absolute("server.properties")};
  if (lists_classes_) {
    arguments.insert(arguments.begin(), fmt::format("-XX:DumpLoadedClassList={}/{}.{}", absolute(metadata_folder),
                                                    class_list, host.incarnation()));
  }
  return launch_java(node.upgrade != nullptr ? *node.upgrade : kafka_, node.files, arguments);
}

sim::guest::Hooks Nodes::hooks_of(sim::Host& host, Node& node) {
  const auto follow = [this, &host](bool is_served) -> sim::guest::Hooks::Follow {
    return [this, &host, is_served](const sim::Socket& socket, int32_t port) {
      const brokers::Link link{socket.connection_id(), socket.peer(), is_served, port == controller_port};
      return port == broker_port || port == controller_port ? std::make_unique<WatchedConversation>(watch_, host, link)
                                                            : nullptr;
    };
  };
  const auto names = [this] {
    sim::guest::NameTable table;
    for (const Node& each : nodes_) table.emplace_back(address_of(each.role.host), each.files.host().id());
    return table;
  };
  return {
      .follow = follow(false),
      .follow_accepted = follow(true),
      .on_file_change = [this, &host, &node](const sim::guest::FileChange& change) { note_file(host, node, change); },
      .on_idle = [this, &host] { watch_.idle(host); },
      .names = names};
}

void Nodes::note_file(sim::Host& host, Node& node, const sim::guest::FileChange& change) {
  if (change.error == EIO || change.error == ENOSPC) node.has_met_disk_error = true;
  for (const auto& [folder, disk] : node.disks) {
    const std::string top = absolute(folder);
    if (!sim::guest::is_within(change.path, top)) continue;
    const auto below = [&](std::string_view path) { return path.substr(std::min(top.size() + 1, path.size())); };
    watch_.file_changed(host, {*disk, below(change.path), below(change.new_path), change.call == sim::guest::Call::sync,
                               change.call == sim::guest::Call::remove, change.error});
  }
}

// The first broker starts first, and so is the controller. A broker exits if ZooKeeper still has the session of its
// last process, so a supervisor would try until that is over.
bool Nodes::awaits_zookeeper(const NodeRole& role) const {
  if (!role.is_broker || !spec_.has_real_zookeeper()) return false;
  return !(role.id == 1 ? has_cluster_id_ : has_had_a_broker_) || watch_.is_in_zookeeper(role.id);
}

void Nodes::observe(const sim::Event& event) {
  using protocol::events::BrokerStandingChanged;
  if (!event.is<sim::DiskChanged>() && !event.is<BrokerStandingChanged>()) return;
  const auto own = std::ranges::find(nodes_, event.host, [](const Node& node) { return node.files.host().id(); });
  if (own == nodes_.end()) return;
  if (event.is<sim::DiskChanged>()) {
    const sim::DiskFault fault = event.as<sim::DiskChanged>().fault;
    has_damage_ |= fault == sim::DiskFault::corrupt || (fault == sim::DiskFault::wipe && own->role.is_controller);
  } else if (event.as<BrokerStandingChanged>().standing == protocol::events::BrokerStanding::unfenced) {
    has_had_a_broker_ = true;
    for (Node& node : nodes_) node.has_been_up |= node.role.id == event.as<BrokerStandingChanged>().broker;
  }
}

// Kafka ends on purpose when its disk fails, when it meets damaged data, and when it has waited in vain to be let in.
bool Nodes::may_exit(const Node& node, sim::Duration lifetime) const {
  const bool has_given_up = node.role.is_broker && !node.has_been_up && lifetime >= patience_at_start(spec_);
  return has_had_a_broker_ && (node.has_met_disk_error || has_damage_ || has_given_up);
}

void Nodes::run(sim::Host& host, Node& node) {
  node.has_met_disk_error = node.has_been_up = false;
  watch_.started(host);
  while (awaits_zookeeper(node.role)) {
    if (host.stop_requested()) return;
    host.sleep(100ms);
  }
  const sim::Task founder = host.spawn([&] {
    if (node.role.is_broker && host.incarnation() == 1) fetch_producer_ids(host, spec_.rules);
    if (!is_zookeeper(node.role) || has_cluster_id_) return;
    store_cluster_id(host, scenarios::id_of_cluster(spec_.name));
    has_cluster_id_ = true;
  });
  const sim::Instant began = host.now();
  Complaint complaint;
  sim::guest::Hooks hooks = hooks_of(host, node);
  hooks.on_line = [&](sim::guest::Stream, std::string_view line) { complaint.hear(line); };
  std::string failure;
  try {
    const int status = sim::guest::Process{world_, host, node.files, launch_of(host, node), std::move(hooks)}.run();
    if (status == 0 && host.stop_requested()) return;
    failure = complaint.text().empty() ? fmt::format("status {}", status) : complaint.text();
    if (!has_logger(kafka_)) failure += "; add slf4j-simple to its jars to learn why";
  } catch (const sim::guest::Misbehaviour& misbehaviour) {
    failure = fmt::format("its JVM {}", misbehaviour.what());
  }
  failure = with_directory_names(spec_, std::move(failure));
  if (first_crash_.empty() && !may_exit(node, host.now() - began))
    first_crash_ = fmt::format("{} exits: {}", host.name(), failure);
  host.exit(failure);
}

}  // namespace klamm::real
