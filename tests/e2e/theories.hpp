// A client of the calls under /v1/theories.
#pragma once

#include "tests/e2e/fixture.hpp"

namespace resolvent::e2e {

inline const Headers kProlog = {{"Content-Type", "text/x-prolog; charset=utf-8"}};

class Theories : public Rest {
 public:
  using Rest::Rest;

  Json call(const std::string& method, const std::string& name, const std::string& body = "",
            const Headers& headers = {}) {
    const HttpReply reply = client.call(method, "/v1/theories" + name, body, headers);
    Json json = json_of(reply);
    if (reply.headers.contains("ETag")) json["etag"] = reply.headers.at("ETag");
    return json;
  }
  Json put(const std::string& text) { return call("PUT", "/t", text, kProlog); }
  Json update(const std::string& body) { return call("POST", "/t/facts", body); }
  // The values of X, over the theory "t".
  Json all(const std::string& goal, Json request = Json::object()) {
    request.update({{"use", "t"}, {"goal", "findall(X, (" + goal + "), L)"}});
    const Json page = solve(request.dump());
    return page.value("/solutions/0/bindings/L"_json_pointer, page);
  }
};

}  // namespace resolvent::e2e
