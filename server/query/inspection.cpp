#include "server/query/inspection.hpp"

#include "protocol/trace_encoder.hpp"

namespace resolvent::server {
namespace {

// Frees the terms built during its lifetime, since a query that does not run never collects
// garbage.
class TemporaryTerms {
 public:
  explicit TemporaryTerms(Heap& heap) : heap_(heap), top_(heap.top()) {}
  TemporaryTerms(const TemporaryTerms&) = delete;
  TemporaryTerms& operator=(const TemporaryTerms&) = delete;
  ~TemporaryTerms() { HeapInternals::cells(heap_).truncate(top_); }

 private:
  Heap& heap_;
  std::size_t top_;
};

}  // namespace

std::string inspect_query(QueryExecution& execution, const protocol::Limits& limits) {
  std::string members;
  if (!execution.is_solving()) {
    protocol::append_unstarted(members, execution.get_settings().trace != 0);
    return members;
  }
  const TemporaryTerms terms(execution.get_query().heap());
  try {
    protocol::TermEncoder encoder = execution.make_encoder(members, limits.reply_bytes);
    append_inspection(encoder, execution.get_query().inspect());
  } catch (const protocol::ReplyTooLarge&) {
    throw protocol::Error{
        protocol::ErrorCode::TooLarge,
        "the inspection exceeds " + describe_limit(limits, &protocol::Limits::reply_bytes)};
  } catch (const LimitReached&) {
    throw protocol::Error{protocol::ErrorCode::Overloaded,
                          "cannot inspect the query: it is at its memory limit"};
  }
  return members;
}

}  // namespace resolvent::server
