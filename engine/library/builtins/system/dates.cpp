// Date and time built-ins. A session has no time zone, so its local time is UTC.
#include <cmath>
#include <ctime>

#include "engine/library/builtins/arithmetic/operands.hpp"
#include "engine/library/builtins/embedded_prolog.hpp"
#include "engine/library/builtins/text/text.hpp"

namespace resolvent {
namespace {

// About 30 million years, which every field of std::tm can hold.
constexpr double kMaxTimestampSeconds = 1e15;
constexpr int kTmBaseYear = 1900;

double read_wall_clock(const Heap& heap) {
  heap.mark_unrepeatable();
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

double read_seconds(Heap& heap, Cell term) {
  if (!heap.is_number(term)) throw expected(heap, "float", term);
  const double seconds = round_to_nearest_float(heap, term);
  if (!(std::abs(seconds) < kMaxTimestampSeconds)) throw representation_error(heap, "time");
  return seconds;
}

// A timestamp and its calendar fields in the time zone `offset` seconds west of UTC.
struct DateTime {
  DateTime(Heap& heap, Cell stamp_term, Cell offset_term)
      : stamp(read_seconds(heap, stamp_term)),
        offset(static_cast<std::time_t>(read_seconds(heap, offset_term))) {
    const std::time_t local_seconds = static_cast<std::time_t>(std::floor(stamp)) - offset;
    gmtime_r(&local_seconds, &fields);
  }
  double get_fraction() const { return stamp - std::floor(stamp); }

  double stamp;
  std::time_t offset;
  std::tm fields{};
};

// '$stamp_fields'(+Stamp, +Offset, -date(Year, Month, Day, Hour, Minute, Second)).
Outcome unify_stamp_fields(Request& request) {
  Heap& heap = request.heap();
  const DateTime date_time(heap, request[0], request[1]);
  const std::tm& fields = date_time.fields;
  return request.unify(
      2, heap.make("date",
                   {small_int(fields.tm_year + kTmBaseYear), small_int(fields.tm_mon + 1),
                    small_int(fields.tm_mday), small_int(fields.tm_hour), small_int(fields.tm_min),
                    heap.make_float(fields.tm_sec + date_time.get_fraction())}));
}

std::string pad_with_zeros(long long number, std::size_t width) {
  const std::string digits = std::to_string(number);
  return std::string(width - std::min(width, digits.size()), '0') + digits;
}

// Returns the expansion of a directive, or nullopt if `letter` is unknown. `modifier` is the
// character between % and `letter`, or 0.
std::optional<std::string> expand_directive(const DateTime& date_time, char modifier, char letter) {
  constexpr std::string_view kStrftimeDirectives = "aAbBcCdDeFgGhHIjklmMnpPrRStTuUVwWxXyY%";
  constexpr std::size_t kMaxFieldLength = 64;
  if (letter == 's') return std::to_string(static_cast<long long>(std::floor(date_time.stamp)));
  if (letter == 'Z') return "UTC";
  if (letter == 'f') {
    const int digits = modifier >= '1' && modifier <= '9' ? modifier - '0' : 6;
    const auto scale = std::llround(std::pow(10, digits));
    return pad_with_zeros(
        std::min(std::llround(date_time.get_fraction() * static_cast<double>(scale)), scale - 1),
        digits);
  }
  if (letter == 'z') {
    const long long minutes = std::abs(date_time.offset) / 60;
    return (date_time.offset > 0 ? "-" : "+") + pad_with_zeros(minutes / 60, 2) +
           (modifier == ':' ? ":" : "") + pad_with_zeros(minutes % 60, 2);
  }
  if (letter == '+') letter = 'c';
  if (!kStrftimeDirectives.contains(letter)) return std::nullopt;
  std::string text(kMaxFieldLength, '\0');
  text.resize(
      std::strftime(text.data(), text.size(), std::string{'%', letter}.c_str(), &date_time.fields));
  return text;
}

// '$format_time'(+Format, +Stamp, +Offset, -String).
Outcome format_time(Request& request) {
  constexpr std::string_view kModifiers = "123456789:EO";
  Heap& heap = request.heap();
  const DateTime date_time(heap, request[1], request[2]);
  const std::string_view format = read_any_text(heap, request[0]).view();
  TextBuilder text(heap);
  for (std::size_t offset = 0; offset < format.size();) {
    heap.spend(1);
    const std::size_t start = offset;
    const char32_t code = next_code(format, offset);
    if (code != '%' || offset == format.size()) {
      text.append(code);
      continue;
    }
    const bool has_modifier = offset + 1 < format.size() && kModifiers.contains(format[offset]);
    const char modifier = has_modifier ? format[offset++] : '\0';
    const auto field = expand_directive(date_time, modifier, format[offset]);
    next_code(format, offset);
    if (!field)
      throw existence_error(heap, "format", heap.atom(format.substr(start, offset - start)));
    text.append(*field);
  }
  return request.unify(3, heap.make_string(text.view()));
}

}  // namespace

void add_dates(Library& library) {
  library.topic("Dates and times", Protection::System);
  library.deterministic(
      {"get_time", 1}, "-Stamp: The seconds since 1970, as a float.", [](Request& request) {
        return request.unify(0, request.heap().make_float(read_wall_clock(request.heap())));
      });
  library.function(
      {"realtime", 0}, ": The whole seconds since 1970.",
      [](Evaluation& evaluation) {
        return small_int(static_cast<std::int64_t>(read_wall_clock(evaluation.heap())));
      },
      false);

  library.function(
      {"cputime", 0}, ": The seconds that the session's queries have run.",
      [](Evaluation& evaluation) {
        return evaluation.heap().make_float(
            std::chrono::duration<double>(evaluation.running_time()).count());
      },
      false);

  library.topic("Dates and times", Protection::Library);
  library.clauses(embedded_prolog("stdlib/dates.pl"));

  library.topic("Dates and times", Protection::Internal);
  library.deterministic({"$stamp_fields", 3}, "", unify_stamp_fields);
  library.deterministic({"$format_time", 4}, "", format_time);
}

}  // namespace resolvent
