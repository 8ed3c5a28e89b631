// The reply to a request: one page over REST, or a sequence of events in a session.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/solver/query.hpp"
#include "protocol/error.hpp"
#include "protocol/term_encoder.hpp"

namespace resolvent::protocol {

enum class Status : std::uint8_t { Done, More, Halt };

struct Ending {
  Status status = Status::Done;
  std::string cursor;
  // The next three fields are JSON texts, omitted when empty. `errors` has no enclosing brackets.
  std::string error;
  std::optional<std::string> errors;
  std::string effects;
  // The JSON members that an inspection adds.
  std::string inspection;
  // Set only for a traced query: true if transitions were omitted.
  std::optional<bool> trace_truncated;
  // The version of the stored theory in use, or zero.
  std::uint64_t version = 0;
  std::vector<std::string> warnings;
  Statistics statistics;
  bool concurrent = false;
  // True if the query ended because the goal called halt/0.
  bool halted = false;
  std::chrono::microseconds time{0};
};

void append_bindings(TermEncoder& encoder, std::span<const Solution::Binding> bindings);
// Appends the members of `solution`, without braces.
void append_solution(TermEncoder& encoder, const Solution& solution);
// Returns the `code` field of the error object for `code`.
std::string_view get_halt_name(Halt::Code code);
// `encoder` may be null. It encodes `halt.term`, which is omitted if it exceeds the size limit.
void append_halt(std::string& out, const Halt& halt, TermEncoder* encoder);
// Returns the body {"error": ...}.
std::string error_page(const Error& error);

// Builds a reply in one buffer, text(). Truncating the buffer to an earlier size undoes a partial
// write. Not thread-safe.
class ReplyWriter {
 public:
  virtual ~ReplyWriter() = default;

  std::string& text() { return text_; }
  const std::string& text() const { return text_; }
  // The bytes that count against the reply limit.
  virtual std::size_t reply_size() const = 0;
  // Discards everything written.
  virtual void clear() = 0;

  // The caller appends the solution's members between these two calls.
  virtual void begin_solution(std::uint64_t index) = 0;
  virtual void end_solution() = 0;
  virtual void add_output(std::string_view output) = 0;
  virtual void add_transition(std::string_view members) = 0;
  // The last call is exactly one of end() and refuse().
  virtual void end(const Ending& trailer) = 0;
  virtual void refuse(const Error& error) = 0;

 private:
  std::string text_;
};

class PageWriter final : public ReplyWriter {
 public:
  PageWriter() { clear(); }

  unsigned status() const { return status_; }
  std::size_t reply_size() const override;
  void clear() override;
  void begin_solution(std::uint64_t index) override;
  void end_solution() override;
  void add_output(std::string_view output) override { output_ += output; }
  void add_transition(std::string_view members) override;
  void end(const Ending& trailer) override;
  void refuse(const Error& error) override;

 private:
  std::string output_;
  std::string trace_;
  unsigned status_ = 200;
};

// Writes one event per line, without the opening brace, `id` and `seq`, which are added when the
// event is sent. Lines may be removed from the buffer whenever the last line is complete.
class EventWriter final : public ReplyWriter {
 public:
  std::size_t reply_size() const override { return 0; }
  void clear() override { text().clear(); }
  void begin_solution(std::uint64_t index) override;
  void end_solution() override { text() += "}\n"; }
  void add_output(std::string_view output) override;
  void add_transition(std::string_view members) override;
  void end(const Ending& trailer) override;
  void refuse(const Error& error) override;
  // `encoder` must append to text().
  void add_call(std::uint64_t call_id, const Call& call, TermEncoder& encoder);
};

// `last_request_id` is a JSON text, or empty if there is none.
std::string hello_event(std::string_view session, std::uint64_t last_sequence = 0,
                        std::string_view last_request_id = {});
// Appends the prefix that completes a line from an EventWriter.
void append_event_head(std::string& out, std::string_view id, std::uint64_t sequence);

}  // namespace resolvent::protocol
