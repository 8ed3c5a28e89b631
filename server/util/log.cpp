#include "server/util/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "protocol/error.hpp"
#include "protocol/json_writer.hpp"

namespace resolvent::server {
namespace {

constexpr std::size_t kMaxTextBytes = 4096;

void append_text(std::string& out, std::string_view text) {
  protocol::append_string(out, protocol::valid_prefix(text, kMaxTextBytes));
}

std::string format_members(std::string_view message, Log::Fields fields) {
  std::string out = R"("message":)";
  append_text(out, message);
  for (const auto& [name, value] : fields) {
    out.append(",\"").append(name).append("\":");
    if (const auto* text = std::get_if<std::string_view>(&value)) {
      append_text(out, *text);
    } else {
      protocol::append_integer(out, std::get<std::uint64_t>(value));
    }
  }
  return out;
}

}  // namespace

Log::Log(const std::string& level)
    : logger_(std::make_shared<spdlog::logger>("resolvent",
                                               std::make_shared<spdlog::sinks::stderr_sink_mt>())),
      is_debugging_(level == "debug") {
  logger_->set_level(spdlog::level::from_str(level));
  logger_->set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})",
                       spdlog::pattern_time_type::utc);
}

void Log::debug(std::string_view message, Fields fields) const {
  logger_->debug(format_members(message, fields));
}
void Log::info(std::string_view message, Fields fields) const {
  logger_->info(format_members(message, fields));
}
void Log::warning(std::string_view message, Fields fields) const {
  logger_->warn(format_members(message, fields));
}
void Log::error(std::string_view message, Fields fields) const {
  logger_->error(format_members(message, fields));
}

}  // namespace resolvent::server
