#include "server/sessions/session_registry.hpp"

#include <charconv>
#include <ranges>

#include "server/util/secure_random.hpp"

namespace resolvent::server {
namespace {

// `prefix` is the parameter's name and "=".
std::optional<std::string_view> find_parameter(std::string_view query, std::string_view prefix) {
  for (const auto range : query | std::views::drop(1) | std::views::split('&')) {
    const std::string_view parameter(range);
    if (parameter.starts_with(prefix)) return parameter.substr(prefix.size());
  }
  return std::nullopt;
}

}  // namespace

ResumeParameters ResumeParameters::parse(std::string_view query) {
  using protocol::ErrorCode;
  const std::optional<std::string_view> id = find_parameter(query, "resume=");
  const std::optional<std::string_view> after = find_parameter(query, "after=");
  if (!id && after) throw protocol::Error{ErrorCode::BadRequest, "'after' needs 'resume'"};
  if (!id) return {new_secret()};
  std::uint64_t sequence = 0;
  if (after) {
    const auto [end, error] = std::from_chars(after->begin(), after->end(), sequence);
    if (error != std::errc() || end != after->end()) {
      throw protocol::Error{ErrorCode::BadRequest, "'after' must be the seq of an event, or 0"};
    }
  }
  if (!is_hexadecimal(*id)) throw make_session_gone_error();
  return {std::string(*id), sequence};
}

void SessionRegistry::open(const ResumeParameters& parameters, ServerSession::OnOpened on_opened) {
  StateCache& cache = caches_[get_loop_index(parameters.session_id)];
  std::string key = std::string(ServerSession::kKeyPrefix).append(parameters.session_id);
  auto session = cache.find<ServerSession>(key);
  if (!session) {
    session = std::make_shared<ServerSession>(cache, service_, admission_, parser_executor_,
                                              std::move(key), !parameters.after);
    cache.add(session);
  }
  session->open(parameters.after.value_or(0), std::move(on_opened));
}

void SessionRegistry::on_claimed(const std::string& key, RecordVersion version) {
  if (!key.starts_with(ServerSession::kKeyPrefix)) return;
  StateCache& cache = caches_[get_loop_index(key.substr(ServerSession::kKeyPrefix.size()))];
  cache.get_loop().post([&cache, key, version] {
    if (const auto session = cache.find<ServerSession>(key)) session->on_claimed(version);
  });
}

}  // namespace resolvent::server
