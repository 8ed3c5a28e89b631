#include "protocol/json_reader.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>

#include "protocol/json_writer.hpp"

namespace resolvent::protocol {
namespace {

// Writes the tokens back as JSON.
class JsonRewriter final : public TokenHandler {
 public:
  void take(const Token& token) override {
    using enum Token::Kind;
    const bool is_end = token.kind == EndArray || token.kind == EndObject;
    if (!is_end && !text.empty() && !std::string_view("[{:").contains(text.back())) text += ',';
    switch (token.kind) {
      case Integer: append_integer(text, token.integer); break;
      case Float: append_float(text, token.real); break;
      case String: append_string(text, token.text); break;
      case Key:
        append_string(text, token.text);
        text += ':';
        break;
      case BeginObject: text += '{'; break;
      case EndObject: text += '}'; break;
      case BeginArray: text += '['; break;
      case EndArray: text += ']'; break;
      default: text += token.text;
    }
  }

  std::string text;
};

// Returns the rewritten JSON, or the error message.
std::string rewrite_json(std::string_view text) {
  JsonRewriter rewriter;
  try {
    read_json(text, {}, rewriter);
  } catch (const Error& error) {
    return error.message;
  }
  return rewriter.text;
}

TEST(JsonReader, IntegersAreExact) {
  const std::string text =
      "[9223372036854775807,9223372036854775808,-9223372036854775808,"
      "-9223372036854775809,18446744073709551616,-" +
      std::string(10'000, '7') + "]";
  EXPECT_EQ(rewrite_json(text), text);
}

TEST(JsonReader, DepthLimitIsExact) {
  const std::size_t depth = Limits{}.json_depth;
  const std::string text = std::string(depth, '[') + std::string(depth, ']');
  EXPECT_EQ(rewrite_json(text), text);
  EXPECT_THAT(rewrite_json("[" + text + "]"), testing::HasSubstr("--max-json-depth"));
}

TEST(JsonReader, MemoryEstimateCountsTokensAndStrings) {
  EXPECT_EQ(estimate_json_parser_bytes("[12, true]"), 10U + 5 * 4);
  EXPECT_EQ(estimate_json_parser_bytes(R"(["\",,\\",1])"), 12U + 7 + 5 * 4);
}

TEST(JsonReader, ErrorsHaveColumnAndReason) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "1: unexpected end of input"},
      {R"({"a":[1)", "8: unexpected end of input"},
      {R"({"a":1,})", "8: expected a key"},
      {R"({"a":1 "b":2})", "8: expected ',' or '}'"},
      {R"({"a" 1})", "6: expected ':'"},
      {"[1 2]", "4: expected ',' or ']'"},
      {"[1,]", "4: expected a value"},
      {"{} x", "4: expected the end"},
      {"[01]", "2: invalid number"},
      {"[1, 1e999]", "5: the number is too large"},
      {R"(["a \+ b"])", "5: invalid escape"},
      {R"({"\ud83d":1})", "3: invalid escape"},
      {"[\"a\tb\"]", "4: control character"},
      {"[\"caf\xE9\"]", "6: invalid UTF-8"},
      {R"(["abc)", "6: missing closing quote"},
      {R"([x, "abc)", "2: invalid literal"},
  };
  for (const auto& [text, expected] : cases) {
    EXPECT_THAT(rewrite_json(text),
                testing::StartsWith("malformed JSON at line 1, column " + expected))
        << text;
  }
}

TEST(JsonReader, MutatedDocumentsMatchNlohmann) {
  const std::string document =
      R"({"a":[1,-2.5e3,[],{}],"b\n":{"c":null,"d":[true,false,"é\u00e9"]},"e":0})";
  const std::string alphabet = "{}[],:\"\\ \n\f\x1A-+.01eEtnux\xC3";
  std::mt19937 generator(1);
  int valid_count = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = document;
    for (auto edit_count = 1 + generator() % 2; edit_count > 0; --edit_count) {
      const std::size_t offset = generator() % (text.size() + 1);
      const std::size_t erased_count = generator() % 16 == 0 ? text.size() : generator() % 3;
      const std::size_t inserted_count = generator() % 2;
      text.replace(offset, erased_count, inserted_count, alphabet[generator() % alphabet.size()]);
    }
    const std::string actual = rewrite_json(text);
    if (nlohmann::json::accept(text)) {
      ++valid_count;
      ASSERT_EQ(nlohmann::json::parse(actual, nullptr, false), nlohmann::json::parse(text)) << text;
    } else {
      ASSERT_THAT(actual, testing::StartsWith("malformed JSON")) << text;
    }
  }
  EXPECT_GT(valid_count, 300);
}

}  // namespace
}  // namespace resolvent::protocol
