#include "server/auth/authorizer.hpp"

#include <arpa/inet.h>
#include <strings.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <vector>

#include "server/util/secure_random.hpp"

namespace resolvent::server {
namespace {

using protocol::Error;
using protocol::ErrorCode;

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return left.size() == right.size() && strncasecmp(left.data(), right.data(), left.size()) == 0;
}

// Removes `prefix` from `text`, ignoring case. Returns false if `text` does not start with it.
bool consume_prefix(std::string_view& text, std::string_view prefix) {
  if (!equal_ignoring_case(text.substr(0, prefix.size()), prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::vector<std::string_view> split_list(std::string_view list) {
  constexpr std::string_view kSeparators = ", \t";
  std::vector<std::string_view> words;
  for (std::size_t start = list.find_first_not_of(kSeparators); start != std::string_view::npos;) {
    const std::size_t end = list.find_first_of(kSeparators, start);
    words.push_back(list.substr(start, end - start));
    start = list.find_first_not_of(kSeparators, end);
  }
  return words;
}

// A subprotocol cannot contain characters such as '/' and '=', so a browser sends them as %XX.
std::string percent_decode(std::string_view text) {
  std::string decoded;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const std::string_view digits = text.substr(index + 1, 2);
    unsigned char byte = 0;
    const bool is_escape =
        text[index] == '%' && digits.size() == 2 &&
        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
    decoded += is_escape ? static_cast<char>(byte) : text[index];
    if (is_escape) index += 2;
  }
  return decoded;
}

// Other host names are not trusted, because their owner can make them resolve to loopback.
bool is_loopback_host(std::string_view host) {
  if (!host.ends_with(']')) host = host.substr(0, host.rfind(':'));
  if (host == "127.0.0.1" || host == "[::1]" || equal_ignoring_case(host, "localhost")) return true;
  in_addr address{};
  return host.starts_with("127.") && inet_pton(AF_INET, std::string(host).c_str(), &address) == 1;
}

bool is_same_origin(std::string_view origin, std::string_view host) {
  return (consume_prefix(origin, "http://") || consume_prefix(origin, "https://")) &&
         equal_ignoring_case(origin, host);
}

// Throws unless `origin` is in the form that browsers send, since no other form would ever match.
void validate_origin(std::string_view origin) {
  const std::size_t scheme_end = origin.find("://");
  const auto is_allowed = [](char character) {
    return character > ' ' && character <= '~' && std::isupper(character) == 0;
  };
  if (scheme_end == 0 || scheme_end == std::string_view::npos || scheme_end + 3 == origin.size() ||
      origin.find_first_of("/*?#@", scheme_end + 3) != std::string_view::npos ||
      !std::ranges::all_of(origin, is_allowed)) {
    throw std::runtime_error(
        "--cors-origin takes *, or a scheme and a host in lower case with no path, such as "
        "https://app.example.com or http://localhost:3000; not " +
        protocol::in_quotes(origin));
  }
}

}  // namespace

Authorizer::Authorizer(const Options& options, bool is_loopback, const Log& log)
    : tokens_(load_tokens(options, is_loopback, log)),
      is_loopback_(is_loopback),
      cors_origins_(options.cors_origins) {
  for (const std::string& origin : cors_origins_) {
    if (origin != "*") {
      validate_origin(origin);
    } else if (get_token().empty() && !options.no_auth) {
      throw std::runtime_error(
          "--cors-origin '*' would let any web page use this server: add a token, or --no-auth");
    }
  }
}

std::optional<Error> Authorizer::authorize(Permission required,
                                           const Credentials& credentials) const {
  if (!get_token().empty()) {
    const Permission granted = get_permission(credentials);
    if (granted >= required) return std::nullopt;
    if (granted == Permission::Query) {
      return Error{ErrorCode::Forbidden,
                   "this request requires the --token credential, but it used --query-token"};
    }
    return Error{ErrorCode::Unauthorized, "the bearer token is missing or wrong"};
  }
  if (is_loopback_ && !credentials.host.empty() && !is_loopback_host(credentials.host)) {
    return Error{ErrorCode::Forbidden, "without a token, the Host must be a loopback address"};
  }
  if (!credentials.origin.empty() && !is_same_origin(credentials.origin, credentials.host) &&
      match_cors_origin(credentials.origin).empty()) {
    return Error{ErrorCode::Forbidden,
                 "without a token, a foreign Origin is refused unless --cors-origin names it"};
  }
  return std::nullopt;
}

std::string Authorizer::select_subprotocol(const Credentials& credentials) const {
  const std::vector<std::string_view> offered = split_list(credentials.subprotocols);
  auto selected = std::ranges::find_if(offered, [](std::string_view word) {
    return word == "resolvent" || equal_ignoring_case(word, "bearer");
  });
  if (selected == offered.end()) {
    selected = std::ranges::find_if(offered, [&](std::string_view word) {
      return get_subprotocol_permission(word) != Permission::None;
    });
  }
  return selected == offered.end() ? "" : std::string(*selected);
}

std::string_view Authorizer::match_cors_origin(std::string_view origin) const {
  for (const std::string& allowed : cors_origins_) {
    if (!origin.empty() && (allowed == "*" || allowed == origin)) return allowed;
  }
  return {};
}

Permission Authorizer::get_permission(const Credentials& credentials) const {
  Permission granted = Permission::None;
  std::string_view header = credentials.authorization;
  if (consume_prefix(header, "Bearer ")) {
    granted =
        get_token_permission(header.substr(std::min(header.find_first_not_of(' '), header.size())));
  }
  for (const std::string_view word : split_list(credentials.subprotocols)) {
    granted = std::max(granted, get_subprotocol_permission(word));
  }
  return granted;
}

Permission Authorizer::get_token_permission(std::string_view token) const {
  if (token.empty()) return Permission::None;
  if (matches_secret(token, tokens_.full)) return Permission::Full;
  return matches_secret(token, tokens_.query) ? Permission::Query : Permission::None;
}

// If authentication is disabled, any token is accepted, so that a client works with both kinds of
// server.
Permission Authorizer::get_subprotocol_permission(std::string_view word) const {
  const Permission unprefixed_permission = get_token_permission(word);
  if (unprefixed_permission != Permission::None || !consume_prefix(word, "bearer."))
    return unprefixed_permission;
  if (get_token().empty()) return Permission::Full;
  return std::max(get_token_permission(word), get_token_permission(percent_decode(word)));
}

}  // namespace resolvent::server
