// Stands between a real client and a request's handler, where the broker has an authorizer.
#pragma once

#include <concepts>
#include <utility>
#include <vector>

#include "broker/access/authorizer.h"
#include "broker/api/all_handlers.h"
#include "broker/metadata/cluster_link.h"
#include "protocol/all_messages.h"
#include "protocol/error_reply.h"
#include "protocol/topic_refusals.h"

// Each request that has a handler has a `guard`, or the broker does not compile. It hands on what the principal may do,
// and answers the rest as Kafka does.
namespace klamm::broker::guards {

using namespace protocol;
using enum AclOperation;

template <class Request, class... Requests>
concept OneOf = (std::same_as<Request, Requests> || ...);

inline Action on_topic(AclOperation operation, std::string_view name) { return {operation, AclResource::topic, name}; }
inline Action on_group(AclOperation operation, std::string_view id) { return {operation, AclResource::group, id}; }
inline Action on_transaction(AclOperation operation, std::string_view id) {
  return {operation, AclResource::transactional_id, id};
}

inline ErrorCode check(const Authorizer& who, const Action& action) {
  return who.allows(action) ? ErrorCode::none : action.denial();
}

// For a request's or a response's entry, which has the topic's name or its id. An unknown id is the handler's to
// refuse.
template <class Topic>
ErrorCode check_topic(const Authorizer& who, AclOperation operation, const Topic& topic) {
  if constexpr (requires { topic.topic_id; }) {
    if (!topic.topic_id.is_zero()) {
      const TopicImage* known = who.broker().cluster->image().topic(topic.topic_id);
      return known ? check(who, on_topic(operation, std::string{known->name})) : ErrorCode::none;
    }
  }
  if constexpr (requires { topic.name->size(); }) {
    return check(who, on_topic(operation, topic.name.value_or("")));
  } else if constexpr (NamedTopic<Topic>) {
    return check(who, on_topic(operation, topic_name_of(topic)));
  } else {
    return ErrorCode::none;
  }
}

template <class Request>
auto pass(const Authorizer& who, const Request& request) {
  return handle(who.broker(), who.context(), request);
}

template <class Request>
auto pass_if(const Authorizer& who, const Request& request, const Action& action) {
  return who.allows(action) ? pass(who, request) : error_response(request, action.denial());
}

// Hands on the entries of `asked` in which `error_of` finds no fault, and adds a refusal of each other one to
// `answers`.
template <class Request, class Asked, class Answer>
auto pass_some(const Authorizer& who, Request request, std::vector<Asked> Request::* asked,
               std::vector<Answer> Request::Response::* answers, const auto& error_of) {
  std::vector<Answer> refusals;
  std::vector<Asked> allowed;
  for (Asked& entry : std::exchange(request.*asked, {})) {
    const ErrorCode error = error_of(entry);
    (error == ErrorCode::none ? allowed : request.*asked).push_back(std::move(entry));
    if (error == ErrorCode::none) continue;
    auto refused = error_response(request, error);
    for (Answer& refusal : refused.*answers) refusals.push_back(std::move(refusal));
    (request.*asked).clear();
  }
  request.*asked = std::move(allowed);
  auto response = (request.*asked).empty() && !refusals.empty() ? typename Request::Response{} : pass(who, request);
  for (Answer& refusal : refusals) (response.*answers).push_back(std::move(refusal));
  return response;
}

template <class Request, class Asked, class Answer>
auto pass_topics(const Authorizer& who, const Request& request, AclOperation operation,
                 std::vector<Asked> Request::* asked, std::vector<Answer> Request::Response::* answers) {
  return pass_some(who, request, asked, answers,
                   [&](const Asked& topic) { return check_topic(who, operation, topic); });
}

template <class Request>
auto pass_topics(const Authorizer& who, const Request& request, AclOperation operation) {
  return pass_topics(who, request, operation, &Request::topics, &Request::Response::topics);
}

// As pass_topics, where `error_response` would fault the whole request and so name no topic.
template <class Request, class Answer>
auto pass_topics_apart(const Authorizer& who, Request request, AclOperation operation,
                       std::vector<Answer> Request::Response::* answers) {
  decltype(request.topics) denied;
  for (auto& topic : std::exchange(request.topics, {}))
    (check_topic(who, operation, topic) == ErrorCode::none ? request.topics : denied).push_back(std::move(topic));
  auto response = pass(who, request);
  refuse_topics(denied, response.*answers, ErrorCode::topic_authorization_failed);
  return response;
}

}  // namespace klamm::broker::guards
