// Any bytes are a request or a refusal, and each term in a request survives being sent back.
#include "engine/term/utf8.hpp"
#include "protocol/request.hpp"
#include "protocol/term_encoder.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace resolvent {
namespace {

using protocol::Route;

class RoundTrip final : public FactSink {
 public:
  Heap& heap() override { return heap_; }
  void declare(std::string_view /*name*/, std::size_t arity) override { arity_ = arity; }
  void add(std::span<const Cell> row) override {
    require(row.size() == arity_, "a row has its table's arity");
    for (const Cell term : row) check(term);
  }

  void check_request(std::string_view text, Route route) {
    const protocol::Request request = read_request(text, route, limits_);
    if (request.error) {
      return require(find_invalid_utf8(request.error->message) == std::string_view::npos,
                     "a message is UTF-8", request.error->message);
    }
    protocol::TermLoader values(request.bindings.values);
    for (std::size_t left = request.bindings.names.size(); left > 0; --left) {
      check(values.next(heap_));
    }
    if (!request.answer.bytes().empty()) check(protocol::TermLoader(request.answer).next(heap_));
    request.facts.add_to(*this);
    request.removals.add_to(*this);
  }

 private:
  std::string encoded(Cell term) {
    std::string json;
    protocol::TermEncoder(heap_, {}, json, limits_.reply_bytes).append(term);
    return json;
  }

  void check(Cell term) {
    const std::string json = encoded(term);
    const protocol::Request again =
        read_request(R"({"bindings":{"X":)" + json + "}}", Route::Solve, limits_);
    require(!again.error, "what is encoded can be decoded", json);
    require(encoded(protocol::TermLoader(again.bindings.values).next(heap_)) == json,
            "it is the same term", json);
  }

  protocol::Limits limits_;
  MemoryAccount account_;
  Symbols symbols_{account_};
  Heap heap_{symbols_, account_};
  std::size_t arity_ = 0;
};

}  // namespace

void fuzz(std::string_view input) {
  RoundTrip trip;
  for (const Route route : {Route::Solve, Route::Next, Route::Session, Route::Theory, Route::Facts})
    trip.check_request(input, route);
}

}  // namespace resolvent
