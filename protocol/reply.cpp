#include "protocol/reply.hpp"

#include <array>
#include <utility>

#include "protocol/json_writer.hpp"
#include "protocol/trace_encoder.hpp"

namespace resolvent::protocol {
namespace {

// Indexed by Status and by Halt::Code, respectively.
constexpr auto kStatusNames = std::to_array<std::string_view>({"done", "more", "halt"});
constexpr auto kHaltNames = std::to_array<std::string_view>(
    {"exception", "timeout", "memory_limit", "output_limit", "cancelled", "halted"});

// Enough for a complete small page, and for the members that follow a page's solutions.
constexpr std::size_t kSmallPageBytes = 400;

void append_frame(std::string& out, const StackFrame& frame) {
  const std::size_t start = out.size();
  append_location(out, frame);
  out[start] = '{';
  out += '}';
}

void append_diagnostic(std::string& out, const Fault& diagnostic) {
  append_string(out += R"({"source":)", diagnostic.source);
  append_integer(out += R"(,"line":)", diagnostic.line);
  append_integer(out += R"(,"column":)", diagnostic.column);
  append_string(out += R"(,"message":)", diagnostic.message);
  out += '}';
}

// Appends the `error` member and closes the enclosing object.
void append_error(std::string& out, const Error& error) {
  append_string(out += R"("error":{"code":)", code_name(error.code));
  append_string(out += R"(,"message":)", error.message);
  out += R"(,"details":[)";
  append_joined(out, error.details,
                [&](const Fault& diagnostic) { append_diagnostic(out, diagnostic); });
  out += "]}}";
}

void append_status(std::string& out, const Ending& trailer) {
  out.append(R"("status":")").append(kStatusNames.at(std::to_underlying(trailer.status)));
  out += '"';
  if (trailer.halted) out += R"(,"halted":true)";
  if (!trailer.cursor.empty()) append_string(out += R"(,"cursor":)", trailer.cursor);
  if (!trailer.error.empty()) out.append(R"(,"error":)").append(trailer.error);
  if (trailer.errors) out.append(R"(,"errors":[)").append(*trailer.errors).append("]");
  if (!trailer.effects.empty()) out.append(R"(,"effects":)").append(trailer.effects);
  if (trailer.trace_truncated == true) out += R"(,"trace_truncated":true)";
  if (!trailer.inspection.empty()) out.append(",").append(trailer.inspection);
  if (trailer.version != 0) append_integer(out += R"(,"version":)", trailer.version);
}

// Appends the `warnings` and `stats` members and closes the enclosing object.
void append_warnings_and_stats(std::string& out, const Ending& trailer) {
  out += R"(,"warnings":[)";
  append_joined(out, trailer.warnings, [&](const std::string& text) { append_string(out, text); });
  append_integer(out += R"(],"stats":{"inferences":)", trailer.statistics.inferences);
  append_integer(out += R"(,"time_us":)", trailer.time.count());
  if (trailer.concurrent) {
    append_integer(out += R"(,"branches":)", trailer.statistics.branches);
    append_integer(out += R"(,"steals":)", trailer.statistics.steals);
    append_integer(out += R"(,"bytes_copied":)", trailer.statistics.bytes_copied);
  }
  out += "}}";
}

void try_append_term(std::string& out, Cell term, TermEncoder& encoder) {
  const std::size_t original_size = out.size();
  try {
    out += R"(,"term":)";
    encoder.append(term);
  } catch (const ReplyTooLarge&) {
    out.resize(original_size);
  } catch (const LimitReached&) {
    out.resize(original_size);
  }
}

}  // namespace

void append_bindings(TermEncoder& encoder, std::span<const Solution::Binding> bindings) {
  std::string& out = encoder.out();
  out += '{';
  append_joined(out, bindings, [&](const Solution::Binding& binding) {
    append_string(out, binding.name);
    out += ':';
    encoder.append(binding.value);
  });
  out += '}';
}

void append_solution(TermEncoder& encoder, const Solution& solution) {
  std::string& out = encoder.out();
  out += R"("bindings":)";
  append_bindings(encoder, solution.bindings);
  if (solution.constraints.empty()) return;
  out += R"(,"constraints":)";
  encoder.append_array(solution.constraints);
}

std::string_view get_halt_name(Halt::Code code) { return kHaltNames.at(std::to_underlying(code)); }

void append_halt(std::string& out, const Halt& halt, TermEncoder* encoder) {
  append_string(out += R"({"code":)", get_halt_name(halt.code));
  append_string(out += R"(,"message":)", halt.message);
  if (halt.term != kNoCell && encoder != nullptr) try_append_term(out, halt.term, *encoder);
  out += R"(,"stack":[)";
  append_joined(out, halt.stack, [&](const StackFrame& frame) { append_frame(out, frame); });
  out += "]}";
}

std::string error_page(const Error& error) {
  std::string page = "{";
  append_error(page, error);
  return page += '\n';
}

std::size_t PageWriter::reply_size() const {
  return text().size() + output_.size() + trace_.size() + kSmallPageBytes;
}

void PageWriter::clear() {
  text().reserve(kSmallPageBytes);
  text() = R"({"solutions":[)";
  output_.clear();
  trace_.clear();
}

void PageWriter::begin_solution(std::uint64_t /*index*/) {
  if (text().back() != '[') text() += ',';
  text() += '{';
}

void PageWriter::end_solution() { text() += '}'; }

void PageWriter::add_transition(std::string_view members) {
  trace_.append(trace_.empty() ? "{" : ",{").append(members).append("}");
}

void PageWriter::end(const Ending& trailer) {
  append_status(text() += "],", trailer);
  if (trailer.trace_truncated.has_value())
    text().append(R"(,"trace":[)").append(trace_).append("]");
  append_string(text() += R"(,"output":)", output_);
  append_warnings_and_stats(text(), trailer);
  text() += '\n';
}

void PageWriter::refuse(const Error& error) {
  text() = error_page(error);
  status_ = http_status(error.code);
}

void EventWriter::begin_solution(std::uint64_t index) {
  append_integer(text() += R"("event":"solution","index":)", index);
  text() += ',';
}

void EventWriter::add_output(std::string_view output) {
  append_string(text() += R"("event":"output","text":)", output);
  text() += "}\n";
}

void EventWriter::add_transition(std::string_view members) {
  text().append(R"("event":"transition",)").append(members).append("}\n");
}

void EventWriter::end(const Ending& trailer) {
  append_status(text() += R"("event":"end",)", trailer);
  append_warnings_and_stats(text(), trailer);
  text() += '\n';
}

void EventWriter::refuse(const Error& error) {
  append_error(text() += R"("event":"error",)", error);
  text() += '\n';
}

void EventWriter::add_call(std::uint64_t call_id, const Call& call, TermEncoder& encoder) {
  append_integer(text() += R"("event":"call","call":)", call_id);
  append_string(text() += R"(,"name":)", call.name);
  text() += R"(,"args":)";
  encoder.append_array(call.args);
  text() += "}\n";
}

std::string hello_event(std::string_view session, std::uint64_t last_sequence,
                        std::string_view last_request_id) {
  std::string event = R"({"event":"hello","session":)";
  append_string(event, session);
  append_integer(event += R"(,"last_seq":)", last_sequence);
  if (!last_request_id.empty()) event.append(R"(,"last_request_id":)").append(last_request_id);
  return event += '}';
}

void append_event_head(std::string& out, std::string_view id, std::uint64_t sequence) {
  append_integer(out.append(R"({"id":)").append(id).append(R"(,"seq":)"), sequence);
  out += ',';
}

}  // namespace resolvent::protocol
