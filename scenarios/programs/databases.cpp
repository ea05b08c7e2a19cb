#include "scenarios/programs/databases.h"

#include <system_error>

#include "scenarios/model/secrets.h"
#include "scenarios/programs/database_server.h"
#include "sim/text/figures.h"

namespace klamm::scenarios {
namespace {

// Written last, so that a database which was killed while it was made is made anew.
constexpr std::string_view created_marker = "created";

// What outlasts a database's restarts.
class Database {
 public:
  Database(const DatabaseSpec& spec, std::shared_ptr<Guests> guests)
      : spec_(spec),
        guests_(std::move(guests)),
        server_(spec.kind == DatabaseSpec::Kind::postgres ? make_postgres(*guests_, spec)
                                                          : make_redis(*guests_, spec)) {}

  void main(sim::Host& host) {
    guests_->supervisor().note_start(host);
    failure_.clear();
    try {
      serve(host);
    } catch (const sim::guest::Misbehaviour& misbehaviour) {
      failure_ = fmt::format("it {}", misbehaviour.what());
      if (misbehaviour.misdeed != sim::guest::Misdeed::crash && has_been_ready_) {
        guests_->supervisor().abandon(host);
        guests_->blame(spec_.name, host, spec_.place, misbehaviour.misdeed, misbehaviour.what());
      }
    } catch (const std::runtime_error& error) {
      failure_ = Secrets{guests_->scenario()}.masked(error.what());
    }
    if (!has_been_ready_ || host.stop_requested()) return;
    // No `exit`, which would count against the user's own.
    if (!failure_.empty()) guests_->simulation().history().note(fmt::format("{} fails: {}", spec_.name, failure_));
    guests_->supervisor().note_exit(host, !failure_.empty(), failure_.empty() ? "status 0" : failure_);
  }

  bool has_been_ready() const { return has_been_ready_; }
  const std::string& failure() const { return failure_; }

 private:
  void serve(sim::Host& host) {
    sim::guest::FileSystem& files = guests_->files_of(host);
    if (!files.exists(created_marker)) {
      files.remove(data_folder);
      server_->create(host);
      files.sync_all();
      files.write(created_marker, "");
    }
    if (host.stop_requested()) return;
    DatabaseProcess server{*guests_, host, server_->prepare(host)};
    server.await_ready();
    has_been_ready_ = true;
    server.await_exit();
  }

  const DatabaseSpec& spec_;
  std::shared_ptr<Guests> guests_;
  std::unique_ptr<DatabaseServer> server_;
  std::string failure_;
  bool has_been_ready_ = false;
};

}  // namespace

void start_databases(const std::shared_ptr<Guests>& guests) {
  world::Simulation& simulation = guests->simulation();
  for (const DatabaseSpec& spec : guests->scenario().databases) {
    const auto database = std::make_shared<Database>(spec, guests);
    sim::Host& host = simulation.world().add_host(spec.name, [database](sim::Host& self) { database->main(self); });
    guests->supervisor().watch(host, {.after_success = true, .is_kept_up = true},
                               [&all = *guests, &host, &spec](const std::string& deed) {
                                 all.blame(spec.name, host, spec.place, sim::guest::Misdeed::crash, deed);
                               });
    host.start();
    simulation.run_until([&] { return database->has_been_ready() || !host.running(); }, database_start_limit);
    if (database->has_been_ready()) continue;
    const std::string cause =
        host.running() ? "it is not ready after " + span_text(database_start_limit) : database->failure();
    throw BadInput{spec.place, fmt::format("cannot start {}: {}", spec.name, cause)};
  }
}

}  // namespace klamm::scenarios
