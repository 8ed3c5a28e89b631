#include <gmock/gmock.h>

#include <random>

#include "engine/term/compare.hpp"
#include "engine/term/numbers.hpp"
#include "engine/term/subterms.hpp"
#include "engine/term/utf8.hpp"
#include "protocol/request.hpp"
#include "protocol/term_encoder.hpp"

namespace resolvent::protocol {
namespace {

using testing::HasSubstr;

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

struct JsonTerms : testing::Test {
  Request read(const std::string& json) const {
    return read_request(R"({"bindings":{"X":)" + json + "}}", Route::Solve, limits);
  }
  Cell decode(const std::string& json) {
    const Request request = read(json);
    if (request.error) throw std::runtime_error(request.error->message);
    return TermLoader(request.bindings.values).next(heap);
  }
  std::string encode(Cell term, std::size_t room = 16 * kMebibyte) {
    std::string json;
    TermEncoder(heap, {}, json, room).append(term);
    return json;
  }

  Limits limits;
  MemoryAccount account;
  Symbols symbols{account};
  Heap heap{symbols, account};
};

class RandomTerms {
 public:
  RandomTerms(Heap& heap, std::uint64_t seed) : heap_(heap), random_(seed) {
    for (Cell& variable : variables_) variable = heap.new_var();
  }

  Cell term(int depth) {
    switch (below(depth == 0 ? 7 : 11)) {
      case 0: return heap_.atom(text());
      case 1: return heap_.make_string(text());
      case 2: return heap_.make_integer(static_cast<std::int64_t>(random_()) >> below(64));
      case 3: return big_integer();
      case 4: return heap_.make_float(std::bit_cast<double>(random_() << below(64)));
      case 5: return variables_.at(below(variables_.size()));
      case 6: return kNil;
      case 7: return heap_.make_list(terms(depth - 1));
      case 8: return heap_.make_list(terms(depth - 1), term(depth - 1));
      default: return heap_.make(heap_.atom(text()), terms(depth - 1));
    }
  }

 private:
  std::size_t below(std::size_t bound) { return random_() % bound; }

  std::vector<Cell> terms(int depth) {
    std::vector<Cell> all(below(5));
    for (Cell& each : all) each = term(depth);
    return all;
  }
  std::string text() {
    std::string all;
    for (std::size_t count = below(5); count > 0; --count) {
      const std::size_t code = below(below(4) == 0 ? 0x110000 : 128);
      if (is_code_point(static_cast<long long>(code))) append_code(all, code);
    }
    return all;
  }
  Cell big_integer() {
    BigInteger value;
    mpz_set_si(value.get(), static_cast<std::int64_t>(random_()));
    mpz_pow_ui(value.get(), value.get(), 1 + below(30));
    return make_integer(heap_, value.get());
  }

  Heap& heap_;
  std::mt19937_64 random_;
  std::array<Cell, 30> variables_{};
};

TEST_F(JsonTerms, EveryTermSurvivesBothWays) {
  for (std::uint64_t seed = 0; seed < 5000; ++seed) {
    const Cell term = RandomTerms(heap, seed).term(4);
    const std::string json = encode(term);
    const Cell back = decode(json);
    ASSERT_EQ(encode(back), json) << "seed " << seed;

    const Buffer<Cell> before = term_variables(heap, term);
    const Buffer<Cell> after = term_variables(heap, back);
    ASSERT_EQ(before.size(), after.size()) << json;
    for (std::size_t at = 0; at < after.size(); ++at) heap.bind(after[at], before[at]);
    ASSERT_TRUE(identical(heap, term, back)) << json;
  }
}

TEST_F(JsonTerms, EachInputHasOneOutput) {
  const std::string huge = "-" + repeated("1234567890", 700);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"true", R"("true")"},
      {"null", R"("null")"},
      {R"("[]")", "[]"},
      {R"("a\u0000\"\n\ud83d\ude00")", R"("a\u0000\"\n😀")"},
      {"9007199254740991", "9007199254740991"},
      {"-9007199254740991", "-9007199254740991"},
      {"9007199254740992", R"({"int":"9007199254740992"})"},
      {"18446744073709551615", R"({"int":"18446744073709551615"})"},
      {"-9223372036854775809", R"({"int":"-9223372036854775809"})"},
      {huge, R"({"int":")" + huge + R"("})"},
      {R"({"int":"7"})", "7"},
      {"1.0", "1.0"},
      {"-0.0", "-0.0"},
      {"1E2", "100.0"},
      {"1e300", "1e+300"},
      {"5e-324", "5e-324"},
      {R"({"float":1})", "1.0"},
      {R"({"float":"-inf"})", R"({"float":"-inf"})"},
      {R"({"float":"nan"})", R"({"float":"nan"})"},
      {R"({"string":"s"})", R"({"string":"s"})"},
      {R"({"args":[1,[]],"functor":"f"})", R"({"functor":"f","args":[1,[]]})"},
      {R"({"functor":".","args":[1,[]]})", "[1]"},
      {R"({"tail":{"var":"T"},"list":[1,2]})", R"({"list":[1,2],"tail":{"var":"_A"}})"},
      {R"({"list":[1],"tail":[2]})", "[1,2]"},
      {R"({"list":[],"tail":"a"})", R"("a")"},
      {R"([{"var":"P"},{"var":"Q"},{"var":"P"}])", R"([{"var":"_A"},{"var":"_B"},{"var":"_A"}])"},
      {R"([{"var":"_"},{"var":"_"}])", R"([{"var":"_A"},{"var":"_B"}])"},
      {R"({"json":{"var":[true,"x"]}})",
       R"({"functor":"json","args":[[{"functor":"=","args":["var",)"
       R"([{"functor":"@","args":["true"]},"x"]]}]]})"},
      {R"({"json":{}})", R"({"functor":"json","args":[[]]})"},
      {R"({"json":3})", "3"},
  };
  for (const auto& [input, output] : cases) EXPECT_EQ(encode(decode(input)), output) << input;
}

TEST_F(JsonTerms, AMalformedTermIsRefusedWithItsCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"{}", "an object that is a term"},
      {R"({"age":7})", "unknown key 'age'"},
      {R"({"functor":"f"})", "an object that is a term"},
      {R"({"functor":"f","args":[]})", "'args' must hold from 1"},
      {R"({"functor":1,"args":[1]})", "'functor' must be a string"},
      {R"({"list":[1]})", "an object that is a term"},
      {R"({"var":"A","string":"s"})", "an object that is a term"},
      {R"({"var":"A","var":"A"})", "duplicate key 'var'"},
      {R"({"json":{"a":1,"b":{"a":2},"a":3}})", "duplicate key 'a'"},
      {R"({"int":"1 2"})", "decimal digits"},
      {R"({"int":1.5})", "decimal digits"},
      {R"({"int":[1]})", "decimal digits"},
      {R"({"float":"1.5"})", "'float' must be"},
      {"1e999", "too large for a float"},
      {R"("\ud800")", "malformed JSON"},
      {"\"\xFF\"", "malformed JSON"},
  };
  for (const auto& [input, cause] : cases) {
    EXPECT_THAT(read(input).error.value_or(Error{}).message, HasSubstr(cause)) << input;
  }
}

TEST_F(JsonTerms, DepthCostsNoStack) {
  limits.json_depth = 3'000'000;
  const std::string json =
      repeated(R"({"functor":"f","args":[[)", 400'000) + "1" + repeated("]]}", 400'000);
  EXPECT_EQ(encode(decode(json)), json);
}

TEST_F(JsonTerms, LimitsAreNamed) {
  limits.json_depth = 4;
  limits.integer_digits = 30;
  EXPECT_FALSE(read("[[1]]").error);
  EXPECT_THAT(read("[[[1]]]").error.value_or(Error{}).message, HasSubstr("--max-json-depth"));
  EXPECT_FALSE(read(repeated("1", 30)).error);
  EXPECT_THAT(read(repeated("1", 31)).error.value_or(Error{}).message,
              HasSubstr("--max-integer-digits"));
  limits = {.json_keys = 2};
  EXPECT_FALSE(read(R"({"json":[{"a":1,"b":2},{"c":{"d":3}}]})").error);
  for (const char* json : {R"({"json":{"a":1,"b":{"c":2}}})", R"(1,"Y":2,"Z":3)"}) {
    EXPECT_THAT(read(json).error.value_or(Error{}).message, HasSubstr("--max-json-keys"));
  }
}

TEST_F(JsonTerms, TheNamesOfVariablesCountAgainstTheMemoryLimit) {
  std::string json = "[0";
  for (int each = 0; each < 20'000; ++each) json += R"(,{"var":")" + std::to_string(each) + "\"}";
  const Cell variables = decode(json += "]");
  const Cell numbers = decode("[0" + repeated(",0", 20'000) + "]");
  heap.reserve(200'000);
  account.set_limit(account.used() + 700'000);
  EXPECT_NO_THROW(decode(encode(numbers)));
  EXPECT_THROW(decode(json), LimitReached);
  EXPECT_THROW(encode(variables), LimitReached);
}

TEST_F(JsonTerms, SharedAndCyclicTermsStopAtTheRoom) {
  Cell doubled = kNil;
  for (int level = 0; level < 100; ++level) doubled = heap.make("f", {doubled, doubled});
  EXPECT_THROW(encode(doubled, 10'000), ReplyTooLarge);

  const Cell tail = heap.new_var();
  heap.bind(tail, heap.make_pair(kNil, tail));
  EXPECT_THROW(encode(tail, 10'000), ReplyTooLarge);

  EXPECT_EQ(encode(decode("[1,2,3]"), 7), "[1,2,3]");
  EXPECT_THROW(encode(decode("[1,2,3]"), 6), ReplyTooLarge);
}

}  // namespace
}  // namespace resolvent::protocol
