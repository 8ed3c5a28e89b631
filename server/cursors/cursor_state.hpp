// The part of a REST cursor that is saved, and its encoding.
#pragma once

#include "server/cursors/original_request.hpp"
#include "server/persistence/state_repository.hpp"
#include "server/query/query_execution.hpp"
#include "server/query/response.hpp"

namespace resolvent::server {

// A query's cursors: at most one that has been used, and one that has not. Not thread-safe.
struct CursorState {
  // A query whose image this engine cannot use is prepared to run again from its start. Throws
  // BadSnapshot, LimitReached or protocol::Error.
  static std::unique_ptr<CursorState> decode(const LoadedRecord& loaded,
                                             StateRepository& repository, QueryService& service);

  bool can_log_position() const;
  // Requires can_log_position().
  std::string encode_log_entry() const;
  // Throws LimitReached.
  EncodedRecord encode_record(const RecordHandle& handle, StateRepository& repository) const;

  std::string used_cursor;
  // The response to `used_cursor`, for a retry.
  ResponsePtr page;
  OpenQuery next;
  // Null once the query has ended.
  std::unique_ptr<OriginalRequest> request;
};

}  // namespace resolvent::server
