// The status line and header fields of a response.
#pragma once

#include <ctime>

#include "server/api/http_request.hpp"

namespace resolvent::server {

// Not thread-safe. `authorizer` must outlive the writer.
class ResponseHeaderWriter {
 public:
  explicit ResponseHeaderWriter(const Authorizer& authorizer) : authorizer_(authorizer) {}

  // Overwrites `header`. `will_close` is true if the connection closes after this response.
  void write(std::string& header, const HttpRequest& request, const Response& response,
             bool will_close);

 private:
  void add_date(std::string& header);
  void add_cors(std::string& header, const HttpRequest& request) const;

  const Authorizer& authorizer_;
  std::time_t date_field_time_ = 0;
  std::string date_field_;
};

}  // namespace resolvent::server
