// Reads the `acls` of a cluster's `security`.
#include <fmt/core.h>

#include <algorithm>

#include "scenarios/file/read/sections.h"
#include "scenarios/model/limits.h"
#include "sim/text/words.h"

namespace klamm::scenarios {
namespace {

using protocol::Acl;
using protocol::AclOperation;
using protocol::AclResource;

std::string read_principal(const Node& node, const protocol::Security& security) {
  constexpr std::string_view type = "User:";
  std::string name = node.word();
  if (equal_ignoring_case(name.substr(0, type.size()), type)) name = std::string{trim(name.substr(type.size()))};
  if (name.empty()) node.refuse("the name is missing");
  if (!security.has_sasl() && name != "*" && name != "ANONYMOUS" && !(security.has_tls() && name.starts_with("CN=")))
    node.refuse("without SASL a client is ANONYMOUS or, by its certificate, CN=NAME");
  return std::string{type} + name;
}

void read_resource(const Node& node, const Fields& fields, Acl& acl) {
  const Node* named = fields.one_of({"topic", "group", "transactional_id", "cluster"});
  if (named == nullptr)
    node.refuse("say what it is about, with 'topic', 'group', 'transactional_id' or 'cluster: true'");
  if (named == fields.find("cluster")) {
    if (!named->flag()) named->refuse("write 'true', or name a topic, a group or a transactional id");
    acl.resource = AclResource::cluster;
    acl.name = protocol::acl_cluster_name;
    return;
  }
  acl.resource = named == fields.find("topic")   ? AclResource::topic
                 : named == fields.find("group") ? AclResource::group
                                                 : AclResource::transactional_id;
  acl.name = named->word();
  named->check_limit(acl.name.size(), INT16_MAX, "bytes");
  if (acl.name.find('*') < acl.name.size() - 1) named->refuse("Kafka has only prefixes, so a * must come last");
  if (acl.name.size() == 1 || !acl.name.ends_with('*')) return;
  acl.name.pop_back();
  acl.pattern = protocol::AclPattern::prefixed;
}

// "DescribeConfigs" may be written as describe_configs too.
AclOperation read_operation(const Node& node, AclResource resource) {
  std::vector<AclOperation> operations{AclOperation::all};
  for (int8_t number = 0; (protocol::operations_of(resource) >> number) != 0; ++number) {
    if (((protocol::operations_of(resource) >> number) & 1) != 0) operations.push_back(AclOperation{number});
  }
  std::string word = node.word();
  std::erase_if(word, [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
  return operations[node.origin().index_among(word,
                                              mapped(operations, [](AclOperation each) { return name_of(each); }))];
}

}  // namespace

std::vector<Acl> read_acls(const Node& node, const protocol::Security& security) {
  node.check_limit(node.list().size(), limits::acls, "rules");
  std::vector<Acl> acls;
  for (const Node& item : node.list()) {
    const Fields fields{item, keys::acl};
    Acl acl{.principal = read_principal(fields.need("user"), security)};
    fields.need("user").check_limit(acl.principal.size(), INT16_MAX, "bytes");
    read_resource(item, fields, acl);
    const Node* operations = fields.one_of({"allow", "deny"});
    if (operations == nullptr || operations->list().empty()) item.refuse("name the operations, with 'allow' or 'deny'");
    if (operations == fields.find("deny")) acl.permission = protocol::AclPermission::deny;
    for (const Node& operation : operations->list()) {
      acl.operation = read_operation(operation, acl.resource);
      acls.push_back(acl);
    }
    node.check_limit(acls.size(), limits::acls, "rules, with one for each operation");
  }
  return acls;
}

}  // namespace klamm::scenarios
