// Finds the session that a connection asks for.
#pragma once

#include "server/persistence/state_cache.hpp"
#include "server/sessions/server_session.hpp"

namespace resolvent::server {

struct ResumeParameters {
  // Parses the query of a URL, including its "?". Without `resume`, the id is new. Throws
  // protocol::Error.
  static ResumeParameters parse(std::string_view query);

  std::string session_id;
  // Absent for a new session; otherwise the latest event that the client has.
  std::optional<std::uint64_t> after;
};

// Each session belongs to one of the loops, which its id determines. The constructor's references
// outlive it.
class SessionRegistry {
 public:
  SessionRegistry(QueryService& service, const AdmissionController& admission,
                  std::deque<StateCache>& caches, KeyedExecutor& parser_executor)
      : service_(service),
        admission_(admission),
        caches_(caches),
        parser_executor_(parser_executor) {}

  // Thread-safe.
  std::size_t get_loop_index(std::string_view session_id) const {
    return std::hash<std::string_view>{}(session_id) % caches_.size();
  }
  // Call on the session's loop. See ServerSession::open.
  void open(const ResumeParameters& parameters, ServerSession::OnOpened on_opened);
  // Thread-safe. A StateRepository::ClaimHandler.
  void on_claimed(const std::string& key, RecordVersion version);

 private:
  QueryService& service_;
  const AdmissionController& admission_;
  std::deque<StateCache>& caches_;
  KeyedExecutor& parser_executor_;
};

}  // namespace resolvent::server
