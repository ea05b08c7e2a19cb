#include "sim/live/http.h"

#include <fmt/core.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <optional>
#include <sstream>

namespace klamm::sim::live {

namespace http = boost::beast::http;

struct HttpServer::Exchange {
  std::string unread;
  std::optional<http::request_parser<http::string_body>> parser;
  bool is_vetted = false;
  bool keep_alive = false;
  bool is_head = false;
};

HttpServer::HttpServer(Sockets& sockets, std::string name) : sockets_(sockets), name_(std::move(name)) {}

HttpServer::~HttpServer() = default;

void HttpServer::take(const News& news) {
  if (news.kind == News::Kind::connected) {
    sockets_.close_after(news.id, http_patience);
    exchanges_.emplace(news.id, std::make_unique<Exchange>());
  }
  const auto found = exchanges_.find(news.id);
  if (found == exchanges_.end()) return;
  if (news.kind == News::Kind::closed) {
    exchanges_.erase(found);
    return;
  }
  found->second->unread += news.bytes.text();
  parse(news.id, *found->second);
}

bool HttpServer::is_own(int64_t connection, std::string_view host) const {
  const std::string name = split_port(host).first;
  const std::string literal = literal_address(name);
  if (boost::beast::iequals(name, "localhost") || boost::beast::iequals(name, name_)) return true;
  return literal.starts_with("127.") || literal == "::1" ||
         (!literal.empty() && literal == sockets_.local_address(connection));
}

void HttpServer::parse(int64_t connection, Exchange& exchange) {
  if (!exchange.parser) exchange.parser.emplace().body_limit(max_http_body_bytes);
  auto& parser = *exchange.parser;
  while (!parser.is_done()) {
    boost::system::error_code error = http::error::need_more;
    if (!exchange.unread.empty()) exchange.unread.erase(0, parser.put(boost::asio::buffer(exchange.unread), error));
    if (error == http::error::need_more) return sockets_.read_more(connection);
    if (error == http::error::body_limit)
      return refuse(connection, 413, fmt::format("the body is past the limit of {} MiB", max_http_body_bytes >> 20));
    if (error) return refuse(connection, 400, "this is not valid HTTP: " + error.message());
    if (!parser.is_header_done() || std::exchange(exchange.is_vetted, true)) continue;

    const auto& header = parser.get();
    const std::string host{header[http::field::host]};
    if (header.count(http::field::host) != 1 || !is_own(connection, host))
      return refuse(connection, 403, "the Host header names another server; see --advertise");
    if (header.count(http::field::origin) > 0 && header[http::field::origin] != "http://" + host)
      return refuse(connection, 403, "requests from another Origin are refused");
    if (boost::beast::iequals(header[http::field::expect], "100-continue"))
      sockets_.send(connection, Bytes::copy_of("HTTP/1.1 100 Continue\r\n\r\n"));
  }
  http::request<http::string_body> request = parser.release();
  exchange.parser.reset();
  exchange.is_vetted = false;
  exchange.keep_alive = request.keep_alive();
  exchange.is_head = request.method() == http::verb::head;
  sockets_.close_after(connection, forever);
  requests_.push_back(
      {connection, std::string{request.method_string()}, std::string{request.target()}, std::move(request.body())});
}

void HttpServer::refuse(int64_t connection, int status, std::string_view cause) {
  exchanges_.at(connection)->keep_alive = false;
  respond(connection, {status, fmt::format("{{\"error\": \"{}\"}}\n", cause)});
}

void HttpServer::respond(int64_t connection, const HttpResponse& response) {
  const auto found = exchanges_.find(connection);
  if (found == exchanges_.end()) return;
  Exchange& exchange = *found->second;
  http::response<http::string_body> message;
  message.result(response.status);
  message.set(http::field::content_type, "application/json");
  message.content_length(response.body.size());
  message.keep_alive(exchange.keep_alive);
  std::ostringstream text;
  text << message.base() << (exchange.is_head ? "" : response.body);
  sockets_.send(connection, Bytes::copy_of(text.str()));
  if (exchange.keep_alive) {
    sockets_.close_after(connection, http_patience);
    return parse(connection, exchange);
  }
  sockets_.close(connection, Parting::graceful);
  exchanges_.erase(found);
}

HttpResponse http_post(const std::string& host, const std::string& port, const std::string& target,
                       const std::string& body) {
  using boost::asio::ip::tcp;
  boost::asio::io_context context;
  tcp::socket socket{context};
  http::request<http::string_body> request{http::verb::post, target, 11, body};
  request.set(http::field::host, with_port(host, std::stoi(port)));
  request.keep_alive(false);
  request.prepare_payload();
  boost::beast::flat_buffer buffer;
  http::response<http::string_body> response;
  try {
    boost::asio::connect(socket, tcp::resolver{context}.resolve(host, port));
    http::write(socket, request);
    http::read(socket, buffer, response);
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error{error.code().message()};
  }
  return {static_cast<int>(response.result_int()), std::move(response.body())};
}

std::string with_port(std::string_view host, int port) {
  return host.find(':') == std::string_view::npos ? fmt::format("{}:{}", host, port)
                                                  : fmt::format("[{}]:{}", host, port);
}

std::pair<std::string, std::string> split_port(std::string_view text) {
  const size_t colon = text.rfind(':');
  const bool has_port = colon != std::string_view::npos && (colon == text.find(':') || text[colon - 1] == ']');
  std::string_view host = has_port ? text.substr(0, colon) : text;
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return {std::string{host}, std::string{has_port ? text.substr(colon + 1) : ""}};
}

}  // namespace klamm::sim::live
