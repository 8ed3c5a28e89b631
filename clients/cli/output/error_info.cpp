#include "clients/cli/output/error_info.hpp"

#include "protocol/reply.hpp"

namespace resolvent::cli {

ErrorInfo make_error_info(const Halt& halt, Heap* heap) {
  ErrorInfo error{.code = std::string(protocol::get_halt_name(halt.code)),
                  .message = halt.message,
                  .stack = halt.stack};
  std::optional<protocol::TermEncoder> encoder;
  if (heap != nullptr && halt.term != kNoCell) {
    encoder.emplace(*heap, protocol::TermStyle{}, error.json, protocol::Limits{}.reply_bytes);
    if (const Cell term = heap->deref(halt.term); is_small_int(term))
      error.term = small_int_value(term);
  }
  protocol::append_halt(error.json, halt, encoder ? &*encoder : nullptr);
  return error;
}

ErrorInfo make_error_info(const Refusal& load_error) {
  const protocol::Error error = protocol::to_error(load_error);
  // The page is {"error":OBJECT}, followed by a newline.
  const std::string page = protocol::error_page(error);
  const std::size_t start = page.find('{', 1);
  return {.json = page.substr(start, page.rfind('}') - start),
          .code = std::string(protocol::code_name(error.code)),
          .message = error.message,
          .details = error.details};
}

}  // namespace resolvent::cli
