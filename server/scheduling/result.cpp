#include "server/scheduling/result.hpp"

#include "engine/term/snapshot_error.hpp"

namespace resolvent::server {

protocol::Error ErrorConverter::convert_current_exception() const {
  using protocol::ErrorCode;
  try {
    throw;
  } catch (const protocol::Error& error) {
    return error;
  } catch (const Refusal& refusal) {
    return protocol::to_error(refusal);
  } catch (const LimitReached& reached) {
    if (reached.limit == Limit::Memory) {
      return overloaded(limits_, &protocol::Limits::total_memory_mb);
    }
    return {ErrorCode::Overloaded, "the server is shutting down"};
  } catch (const std::bad_alloc&) {
    return overloaded(limits_, &protocol::Limits::total_memory_mb);
  } catch (const BadSnapshot& error) {
    return {ErrorCode::Internal, "cannot read data in the store: " + std::string(error.what())};
  } catch (const std::exception& error) {
    log_.error(std::string("a request failed: ") + error.what());
    return {ErrorCode::Internal, "internal server error; the server's log has the cause"};
  }
}

}  // namespace resolvent::server
