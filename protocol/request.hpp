// A parsed client request, from either transport.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/error.hpp"
#include "protocol/term_tape.hpp"

namespace resolvent::protocol {

enum class Op : std::uint8_t {
  Solve,
  Next,
  Consult,
  Close,
  Cancel,
  Provide,
  Reply,
  Reset,
  Step,
  Inspect
};

// The source of a request, which determines the fields that it may have.
enum class Route : std::uint8_t { Solve, Next, Session, Theory, Facts };

enum class TermFormat : std::uint8_t { Json, Text };

// The limits of one page of solutions. An absent field has the query's value, or else the default.
struct Paging {
  std::optional<std::size_t> limit;
  std::optional<std::size_t> timeout_ms;
  std::optional<bool> suspend_on_timeout;
  // For `step` only: the page ends after this many transitions.
  std::optional<std::size_t> steps;

  // Returns true if the query stays open, because of `keep_requested` or these limits.
  bool keeps(bool keep_requested) const {
    return keep_requested || limit == 0U || suspend_on_timeout == true;
  }
};

// The settings that apply to all pages of a query.
struct QuerySettings {
  Paging paging;
  std::optional<std::size_t> memory_mb;
  std::optional<bool> keep;
  TermFormat terms = TermFormat::Json;
  bool concurrent = false;
  bool ordered = false;
  bool continue_on_error = false;
  bool effects = false;
  bool explain = false;
  // The maximum number of transitions in one reply.
  std::size_t trace = 0;
};

struct Facts {
  struct Table {
    std::string name;
    std::optional<std::size_t> arity;  // always set once the request is parsed
    std::size_t rows = 0;
  };

  std::vector<Table> tables;
  // The arguments of all rows, in table order and then row order.
  TermTape terms;

  void add_to(FactSink& sink) const;
};

struct Bindings {
  std::vector<std::string> names;
  TermTape values;
};

struct Request {
  // Returns the approximate memory size of the texts, tables and terms.
  std::size_t bytes() const;

  // Set if the request is invalid. `id`, `op` and `call` are still parsed where possible.
  std::optional<Error> error;

  Op op = Op::Solve;
  // `id` and `target` are JSON texts.
  std::string id = "null";
  std::optional<std::string> target;

  std::string theory;
  NamedTexts files;
  NamedTexts flags;
  // On Route::Facts, `facts` are the rows to add.
  Facts facts;
  Facts removals;
  std::optional<std::string> use;
  std::uint64_t min_version = 0;
  // The pinned version of `use`, or 0 for the latest.
  std::uint64_t version = 0;
  bool replace_facts = false;
  bool create = false;

  std::string goal = "true";
  Bindings bindings;
  std::optional<std::string> input;
  QuerySettings settings;

  std::optional<std::string> cursor;
  std::string name;
  std::size_t arity = 0;

  // For `reply`: the id of the call, and its solutions or its error as one term.
  std::uint64_t call = 0;
  TermTape answer;
  bool answer_is_error = false;
};

Request read_request(std::string_view text, Route route, const Limits& limits);

}  // namespace resolvent::protocol
