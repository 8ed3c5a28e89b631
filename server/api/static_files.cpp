#include "server/api/static_files.hpp"

#include <array>
#include <optional>
#include <utility>

namespace resolvent {

// Written by engine/embed.cmake.
std::optional<std::string_view> protocol_file(std::string_view path);
std::optional<std::string_view> web_file(std::string_view path);

namespace server {
namespace {

constexpr auto kContentTypes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".pl", "text/plain; charset=utf-8"},
    {".svg", "image/svg+xml"},
    {".json", "application/json"},
});

// The page may reach only this server, run only these files, make no markup from text, and appear
// in no frame. It is never cached, so its files are always those of one release.
constexpr std::string_view kHeaders =
    "\r\nContent-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    "\r\nX-Content-Type-Options: nosniff"
    "\r\nCache-Control: no-cache";

RequestHandlePtr send_file(std::string_view name, std::optional<std::string_view> text,
                           const ResponseSinkPtr& sink) {
  for (const auto& [extension, type] : kContentTypes) {
    if (!text || !name.ends_with(extension)) continue;
    sink->respond(Response{
        .body = std::string(*text), .content_type = type, .extra_headers = std::string(kHeaders)});
    return nullptr;
  }
  throw protocol::Error{protocol::ErrorCode::NotFound, "no such path"};
}

}  // namespace

RequestHandlePtr get_playground_file(HttpRequest& request, const ResponseSinkPtr& sink) {
  const std::string name = request.path == "/" ? "index.html" : request.path.substr(1);
  return send_file(name, web_file(name), sink);
}

RequestHandlePtr get_api_description(HttpRequest& /*request*/, const ResponseSinkPtr& sink) {
  return send_file("openapi.json", protocol_file("openapi.json"), sink);
}

}  // namespace server
}  // namespace resolvent
