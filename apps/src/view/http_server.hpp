#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>

#include "cugrab/internal/immovable.hpp"

struct MHD_Daemon;

namespace cugrab::app {

constexpr unsigned max_clients = 32;
constexpr std::size_t max_header_bytes = 16 << 10;
constexpr std::size_t max_body_bytes = 4 << 10;

struct Request {
  std::string method;
  std::string path;
  std::map<std::string, std::string> query;
  /// By their names in lower case. The values of one that is repeated are joined by commas.
  std::map<std::string, std::string> headers;
  std::string body;

  /// Empty if it is absent.
  [[nodiscard]] std::string header(const std::string& name) const;
};

struct Response {
  std::string type;
  std::string body;
  std::map<std::string, std::string> headers{};
  unsigned status = 200;
};

/// A handler throws this to answer with the status and the message.
class Refusal : public std::runtime_error {
 public:
  Refusal(unsigned http_status, const std::string& message)
      : std::runtime_error(message), status(http_status) {}

  unsigned status;
};

/// A socket that is bound, and answers nobody yet.
class Listener : detail::Immovable {
 public:
  /// Port 0 takes any that is free. Throws `InputError`.
  Listener(const std::string& address, int port);
  ~Listener();

  [[nodiscard]] int port() const noexcept { return port_; }
  /// In numbers.
  [[nodiscard]] const std::string& address() const noexcept { return address_; }

 private:
  friend class HttpServer;

  int socket_ = -1;
  int port_ = 0;
  std::string address_;
};

/// Each connection has a thread, which runs below the priority of acquisition. Destroying the
/// server waits for its handlers, but for no client.
class HttpServer : detail::Immovable {
 public:
  using Handler = std::function<Response(const Request&)>;

  HttpServer(Listener& listener, Handler handler);
  ~HttpServer();

 private:
  Handler handler_;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace cugrab::app
