#include "protocol/request.hpp"

#include <algorithm>
#include <utility>

#include "protocol/field_reader.hpp"

namespace resolvent::protocol {
namespace {

using Kind = Token::Kind;

// Skips an invalid field and continues, in order to report every error and to find the `id`.
class RequestReader final : public TokenHandler {
 public:
  RequestReader(std::string_view text, Route route, const Limits& limits, Request& request)
      : text_(text), route_(route), request_(request), field_reader_(request, limits) {}

  void take(const Token& token) override {
    try {
      if (token.depth == 0) {
        check_top_level_token(token);
      } else if (token.depth == 1 && token.kind == Kind::Key) {
        begin_field(token);
      } else if (!is_skipping_ && !(token.depth == 1 && token.kind == Kind::Null)) {
        present_fields_ |= make_mask(field_);
        field_reader_.consume(token);
      }
    } catch (BadValue& error) {
      add_diagnostic(token.offset, std::move(error.message));
      is_skipping_ = true;
      if (field_ == Field::Op) is_op_valid_ = false;
    }
  }

  void finish() {
    if (route_ == Route::Session) check_against_op();
    if (request_.settings.continue_on_error && !request_.settings.concurrent) {
      add_diagnostic(get_offset(Field::OnError), "'on_error' is for the engine 'concurrent' only");
    }
    if (has_field(Field::MinVersion) && !has_field(Field::Use)) {
      add_diagnostic(get_offset(Field::MinVersion), "'min_version' needs 'use'");
    }
    if (has_field(Field::Version) && (!has_field(Field::Use) || has_field(Field::MinVersion))) {
      add_diagnostic(get_offset(Field::Version),
                     "'version' needs 'use', and excludes 'min_version'");
    }
    std::optional<std::size_t>& steps = request_.settings.paging.steps;
    if (request_.op == Op::Step && !steps) steps = 1;
    if (diagnostics_.empty()) return;
    std::string message = diagnostics_.front().message;
    throw Error{ErrorCode::BadRequest, std::move(message), std::move(diagnostics_)};
  }

 private:
  static constexpr std::size_t kMaxDiagnostics = 20;

  void check_top_level_token(const Token& token) const {
    if (token.kind == Kind::BeginObject || token.kind == Kind::EndObject) return;
    const Fault diagnostic = fault_at_token(text_, token.offset, "a request must be a JSON object");
    throw Error{ErrorCode::BadRequest, diagnostic.message, {diagnostic}};
  }

  void begin_field(const Token& key) {
    field_ = Field::Theory;
    const auto* row = std::ranges::find(kFields, key.text, &FieldInfo::name);
    const auto field = static_cast<Field>(row - kFields.begin());
    if (row == kFields.end() || !is_allowed_for_route(field, *row)) {
      throw BadValue{"unknown field " + in_quotes(key.text)};
    }
    if ((seen_fields_ & make_mask(field)) != 0) throw duplicate_key(key.text);
    seen_fields_ |= make_mask(field);
    get_offset(field) = key.offset;
    field_ = field;
    is_skipping_ = false;
    field_reader_.begin(field);
  }

  void check_against_op() {
    if (!has_field(Field::Op)) return add_diagnostic(0, "missing field 'op'");
    if (!is_op_valid_) return;
    for (std::size_t index = 0; index < kFields.size(); ++index) {
      const FieldInfo& row = kFields.at(index);
      const auto field = static_cast<Field>(index);
      if (has_field(field) && !is_allowed_for_op(row)) {
        add_diagnostic(get_offset(field),
                       "unknown field " + in_quotes(row.name) + " for the op " +
                           in_quotes(kOpNames.at(std::to_underlying(request_.op))));
      } else if (!has_field(field) && is_allowed_for_op(row) && row.required) {
        add_diagnostic(0, "missing field " + in_quotes(row.name));
      }
    }
    if (request_.op == Op::Reply && has_field(Field::Solutions) == has_field(Field::Error)) {
      add_diagnostic(0, "a reply has either 'solutions' or 'error'");
    }
  }

  bool is_allowed_for_route(Field field, const FieldInfo& row) const {
    if (route_ == Route::Theory) return (kTheoryFields & make_mask(field)) != 0;
    if (route_ == Route::Facts) return (kFactsFields & make_mask(field)) != 0;
    return route_ == Route::Session || (field < Field::Id && is_allowed_for_op(row));
  }

  bool has_field(Field field) const { return (present_fields_ & make_mask(field)) != 0; }
  bool is_allowed_for_op(const FieldInfo& row) const {
    return (row.ops & make_mask(request_.op)) != 0;
  }
  std::size_t& get_offset(Field field) { return offsets_.at(std::to_underlying(field)); }

  void add_diagnostic(std::size_t offset, std::string message) {
    diagnostics_.push_back(fault_at_token(text_, offset, std::move(message)));
    if (diagnostics_.size() == kMaxDiagnostics) {
      throw Error{ErrorCode::BadRequest, diagnostics_.front().message, diagnostics_};
    }
  }

  std::string_view text_;
  Route route_;
  Request& request_;
  FieldReader field_reader_;
  Field field_ = Field::Theory;
  bool is_skipping_ = false;
  bool is_op_valid_ = true;
  // Masks of fields. A field whose value is null is in `seen_fields_` but not in `present_fields_`.
  std::uint64_t seen_fields_ = 0;
  std::uint64_t present_fields_ = 0;
  std::array<std::size_t, kFields.size()> offsets_{};
  std::vector<Fault> diagnostics_;
};

}  // namespace

void Facts::add_to(FactSink& sink) const {
  TermLoader loader(terms, [&sink](Cell text) { sink.mark_as_text(text); });
  std::vector<Cell> row;
  for (const Table& table : tables) {
    const std::size_t arity = table.arity.value_or(0);
    sink.declare(table.name, arity);
    for (std::size_t row_index = 0; row_index < table.rows; ++row_index) {
      row.resize(arity);
      for (Cell& term : row) term = loader.next(sink.heap());
      sink.add(row);
      loader.clear_variables();
    }
  }
}

std::size_t Request::bytes() const {
  std::size_t total = theory.size() + goal.size() + (input ? input->size() : 0) +
                      bindings.values.bytes().size() + answer.bytes().size();
  for (const NamedTexts* texts : {&files, &flags}) {
    for (const auto& entry : *texts)
      total += sizeof entry + entry.first.size() + entry.second.size();
  }
  for (const Facts* fact_set : {&facts, &removals}) {
    total += fact_set->terms.bytes().size();
    for (const Facts::Table& table : fact_set->tables) total += sizeof table + table.name.size();
  }
  for (const std::string& variable : bindings.names) total += sizeof(std::string) + variable.size();
  return total;
}

Request read_request(std::string_view text, Route route, const Limits& limits) {
  Request request;
  if (route == Route::Next) {
    request.op = Op::Next;
    if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) return request;
  }
  try {
    RequestReader reader(text, route, limits, request);
    read_json(text, limits, reader);
    reader.finish();
  } catch (Error& error) {
    request.error = std::move(error);
  }
  return request;
}

}  // namespace resolvent::protocol
