#include "scenarios/run/login_watch.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/text/printable.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using protocol::events::LoginFault;

// Some programs draw a new client.id for each connection.
constexpr size_t most_refusals = 50;

std::string offered_mechanisms(const world::Cluster& cluster) {
  const std::vector<std::string> names = enabled_mechanisms(cluster.settings(), cluster.rules());
  return alternatives(std::vector<std::string_view>{names.begin(), names.end()});
}

std::string words_of_mechanism(const world::Cluster& cluster, const std::string& mechanism) {
  const std::string lack = lack_of_mechanism(mechanism, cluster.rules());
  return fmt::format("asks for {}, which {}; set its sasl.mechanism to {}", printable(mechanism),
                     lack.empty() ? "is not among the brokers' sasl.enabled.mechanisms" : lack,
                     offered_mechanisms(cluster));
}

// What follows the client's name.
std::string words_of_refusal(const world::Cluster& cluster, LoginFault fault, const std::string& mechanism = {},
                             const std::string& user = {}) {
  const protocol::Security& security = cluster.security();
  const std::string own_protocol = fmt::format("set its security.protocol to {}", security.name());
  const std::string_view trust =
      "set its ssl.ca.location, or Java's ssl.truststore.location with ssl.truststore.type=PEM, to $KLAMM_CA_FILE";
  const std::string_view certificate =
      "give it $KLAMM_CERT_FILE and $KLAMM_KEY_FILE, or in Java $KLAMM_KEYSTORE_FILE with ssl.keystore.type=PEM";
  switch (fault) {
    case LoginFault::no_tls: return "speaks plaintext to brokers that speak TLS; " + own_protocol;
    case LoginFault::unwanted_tls:
      return fmt::format("speaks TLS to brokers that do not; {}, or give the cluster 'security: {{protocol: {}}}'",
                         own_protocol, security.has_sasl() ? "SASL_SSL" : "SSL");
    case LoginFault::distrust: return fmt::format("does not trust the brokers' certificate; {}", trust);
    case LoginFault::gives_up:
      return fmt::format("begins TLS and leaves without a request; if it distrusts the certificate, {}", trust);
    case LoginFault::no_certificate:
      return fmt::format("shows no certificate, though ssl.client.auth requires one; {}", certificate);
    case LoginFault::foreign_certificate:
      return fmt::format("shows a certificate of another authority; {}", certificate);
    case LoginFault::bad_tls:
      return "fails the TLS handshake; it must speak TLS 1.2 or 1.3, with a cipher suite for ECDSA certificates";
    case LoginFault::no_sasl:
      return fmt::format("sends a request without logging in by SASL; {}, and its sasl.mechanism to {}", own_protocol,
                         offered_mechanisms(cluster));
    case LoginFault::unwanted_sasl:
      return fmt::format("tries SASL on brokers that have none; {}, or give the cluster 'security: {{protocol: {}}}'",
                         own_protocol, security.has_tls() ? "SASL_SSL" : "SASL_PLAINTEXT");
    case LoginFault::mechanism: return words_of_mechanism(cluster, mechanism);
    case LoginFault::unknown_user:
      return fmt::format("names a user that {} does not know; list that user under the cluster's 'security: {{users}}'",
                         mechanism);
    case LoginFault::wrong_password:
      return fmt::format("gives {} a wrong password for the user '{}'; set the one that the cluster has", mechanism,
                         printable(user));
    case LoginFault::doubled_nonce:
      return fmt::format(
          "sends its SCRAM nonce twice, as librdkafka does before 2.6.1, and Kafka {} refuses that; upgrade the client",
          cluster.rules().release().name());
    case LoginFault::bad_token:
      return fmt::format("shows a token that is no JWT with the claims '{}' and 'exp'; give it one that is",
                         cluster.settings().text("sasl.oauthbearer.sub.claim.name"));
    case LoginFault::untimely_token:
      return "shows a token that has expired, or is not yet valid, by the broker's calendar; give it a fresh one";
    case LoginFault::expired_session:
      return "is cut off, as its SASL session has ended; it must log in again in time (KIP-368), or reconnect";
    case LoginFault::bad_sasl: break;
  }
  return "breaks the rules of SASL, as with an empty password, or another user or mechanism than it began with";
}

}  // namespace

LoginWatch::LoginWatch(const Scenario& scenario, world::Simulation& simulation) : simulation_(simulation) {
  const auto may_refuse = [](const ClusterSpec& cluster) {
    return cluster.security != protocol::Security{} || cluster.settings.has_value("authorizer.class.name");
  };
  if (std::ranges::any_of(scenario.clusters, may_refuse)) world_.observe(*this);
}

void LoginWatch::note(const std::string& client, LoginFault fault, std::string words) {
  const auto is_same = [&](const Refusal& told) { return told.client == client && told.words == words; };
  if (refusals_.size() < most_refusals && std::ranges::none_of(refusals_, is_same))
    refusals_.push_back({world_.now(), client, fault, std::move(words)});
}

void LoginWatch::turned_away(const std::string& client, const world::Cluster& cluster, LoginFault fault) {
  note(client, fault, words_of_refusal(cluster, fault));
}

void LoginWatch::requested(const sim::Host& client, const world::Cluster& cluster, protocol::ApiKey api) {
  if (api == protocol::ApiKey::api_versions || cluster.security().has_sasl()) return;
  if (api == protocol::ApiKey::sasl_handshake) return turned_away(client.name(), cluster, LoginFault::unwanted_sasl);
  admitted_.insert(client.id());
}

void LoginWatch::observe(const sim::Event& event) {
  namespace events = protocol::events;
  if (event.is<events::LoginAccepted>())
    admitted_.insert(static_cast<sim::HostId>(event.as<events::LoginAccepted>().client));
  if (event.is<events::AccessDenied>() && denials_.size() < most_refusals) {
    const auto& [principal, operation, resource, name] = event.as<events::AccessDenied>();
    const sim::Names& names = world_.names();
    denials_.try_emplace(fmt::format("{} is denied {} on the {} '{}'", printable(names.text_of(principal)),
                                     names.text_of(operation), names.text_of(resource), printable(names.text_of(name))),
                         world_.now());
  }
  if (!event.is<events::LoginRefused>()) return;
  const auto& [client, mechanism, user, fault] = event.as<events::LoginRefused>();
  const world::Cluster& cluster = *simulation_.cluster_of_broker(world_.host(event.host));
  note(world_.host(static_cast<sim::HostId>(client)).name(), fault,
       words_of_refusal(cluster, fault, world_.names().text_of(mechanism), world_.names().text_of(user)));
}

void LoginWatch::report(RunResult& result, check::Settled settled) const {
  for (const auto& [words, at] : denials_) {
    result.story.push_back({std::max<sim::Duration>(at - world_.origin(), 0s), check::StoryLine::Weight::fault, words});
  }
  if (settled == check::Settled::yes && !denials_.empty())
    result.caveats.push_back(
        std::ranges::min_element(denials_, {}, [](const auto& each) { return each.second; })->first);
  bool has_problem = false;
  for (const Refusal& refusal : refusals_) {
    const sim::Host* host = world_.find_host(refusal.client);
    const bool got_in = host != nullptr && admitted_.contains(host->id());
    // Any client may close a connection that it has only begun.
    const auto says_more = [&](const Refusal& other) { return &other != &refusal && other.client == refusal.client; };
    if (refusal.fault == LoginFault::gives_up &&
        (got_in || (refusal.client.empty() && !admitted_.empty()) || std::ranges::any_of(refusals_, says_more)))
      continue;
    const std::string name = refusal.client.empty() ? "a client" : printable(refusal.client);
    const std::string line = fmt::format("{} {}", name, refusal.words);
    // Under `serve`, time 0 is when some client begins its work.
    result.story.push_back(
        {std::max<sim::Duration>(refusal.at - world_.origin(), 0s), check::StoryLine::Weight::fault, line});
    if (settled == check::Settled::no || got_in) continue;
    if (admitted_.empty()) {
      if (!std::exchange(has_problem, true))
        result.problems.push_back(fmt::format("no real client got in: the brokers turned {} away", name));
    } else if (const std::string caveat = name + " was turned away"; std::ranges::count(result.caveats, caveat) == 0) {
      result.caveats.push_back(caveat);
    }
  }
}

}  // namespace klamm::scenarios
