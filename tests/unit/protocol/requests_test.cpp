#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>

#include "protocol/request.hpp"

namespace resolvent::protocol {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Pair;

Request read(std::string_view text, Route route = Route::Solve) {
  return read_request(text, route, {});
}

Error error_of(std::string_view text, Route route = Route::Solve) {
  return read(text, route).error.value_or(Error{.message = "accepted"});
}

TEST(Requests, FieldsAreRead) {
  const Request request = read(
      "\xEF\xBB\xBF"
      R"({"theory":"p.","goal":"p","limit":0,"timeout_ms":5,"on_timeout":"suspend","keep":null,
          "flags":{"iso":true,"n":3,"q":"codes"},"files":{"a.pl":"x."},"terms":"text",
          "facts":{"edge":[[1,[2]],[3,4]],"none/3":[],"a/b":[[]]},"trace":0,"explain":false})");
  ASSERT_FALSE(request.error);
  EXPECT_EQ(request.theory, "p.");
  EXPECT_THAT(request.settings.paging, FieldsAre(0U, 5U, true, std::nullopt));
  EXPECT_EQ(request.settings.keep, std::nullopt);
  EXPECT_EQ(request.settings.terms, TermFormat::Text);
  EXPECT_THAT(request.flags, ElementsAre(Pair("iso", "true"), Pair("n", "3"), Pair("q", "codes")));
  EXPECT_THAT(request.files, ElementsAre(Pair("a.pl", "x.")));
  EXPECT_THAT(request.facts.tables, ElementsAre(FieldsAre("edge", 2U, 2), FieldsAre("none", 3U, 0),
                                                FieldsAre("a/b", 0U, 1)));
}

TEST(Requests, ARefusalNamesItsCause) {
  const std::vector<std::tuple<Route, std::string, std::string>> cases = {
      {Route::Solve, "", "malformed JSON"},
      {Route::Solve, "{} {}", "malformed JSON"},
      {Route::Solve, std::string("{}\0x", 4), "zero byte"},
      {Route::Solve, "[]", "must be a JSON object"},
      {Route::Solve, R"({"gaol":"x"})", "unknown field 'gaol'"},
      {Route::Solve, R"({"id":1})", "unknown field 'id'"},
      {Route::Solve, R"({"goal":"a","goal":"b"})", "duplicate key 'goal'"},
      {Route::Solve, R"({"bindings":{"X":1,"X":2}})", "duplicate key 'X'"},
      {Route::Solve, R"({"goal":["a"]})", "'goal' must be a string"},
      {Route::Solve, R"({"limit":-1})", "'limit' must be an integer"},
      {Route::Solve, R"({"limit":1.5})", "'limit' must be an integer"},
      {Route::Solve, R"({"limit":100001})", "--max-solutions"},
      {Route::Solve, R"({"timeout_ms":99999999999999999999})", "--max-timeout-ms"},
      {Route::Solve, R"({"memory_mb":2049})", "--max-memory-mb"},
      {Route::Solve, R"({"engine":"fast"})", "'classic' or 'concurrent'"},
      {Route::Solve, R"({"on_error":"continue"})", "'concurrent' only"},
      {Route::Solve, R"({"files":{"a":1}})", "an object of strings"},
      {Route::Solve, R"({"flags":{"a":[]}})", "a flag's value"},
      {Route::Solve, R"({"facts":[]})", "'facts' must be an object"},
      {Route::Solve, R"({"facts":{"e":[1]}})", "an array of rows"},
      {Route::Solve, R"({"facts":{"e":[[1],[1,2]]}})", "row 2 of 'e' has 2 terms"},
      {Route::Solve, R"({"facts":{"e/2":[[1]]}})", "the arity is 2"},
      {Route::Solve, R"({"facts":{"e":[]}})", "must give the arity"},
      {Route::Solve, R"({"facts":{"e/99999999999999999999":[]}})", "an arity is at most"},
      {Route::Solve, R"({"min_version":2})", "'min_version' needs 'use'"},
      {Route::Solve, R"({"trace":true})", "'trace' must be an integer"},
      {Route::Solve, R"({"explain":1})", "'explain' must be true or false"},
      {Route::Next, R"({"goal":"a"})", "unknown field 'goal'"},
      {Route::Session, "{}", "missing field 'op'"},
      {Route::Session, R"({"op":"dance"})", "unknown op 'dance'"},
      {Route::Session, R"({"op":"step","steps":0})", "'steps' must be an integer, 1 or more"},
      {Route::Session, R"({"goal":"a","op":"next"})", "unknown field 'goal' for the op 'next'"},
      {Route::Session, R"({"op":"provide","name":"p"})", "missing field 'arity'"},
      {Route::Session, R"({"op":"reply","call":1})", "either 'solutions' or 'error'"},
  };
  for (const auto& [route, text, cause] : cases) {
    EXPECT_THAT(error_of(text, route).message, HasSubstr(cause)) << text;
  }
}

TEST(Requests, StringsAreReadAsAPlainParserReadsThem) {
  const auto pieces =
      std::to_array<std::string_view>({"a",       "plain run",      "12",      " ",       "\x7F",
                                       "\\n",     "\\\"",           "\\\\",    "\\u0041", "\\u00e9",
                                       "\\u0000", "\\ud83d\\ude00", "\\ud83d", "é",       "😀",
                                       "\xC3",    "\xA9",           "\n",      "\\",      "\""});
  std::mt19937 chance(1);
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text = R"({"theory":")";
    for (auto count = chance() % 6; count > 0; --count) text += pieces.at(chance() % pieces.size());
    text += R"("})";
    try {
      EXPECT_EQ(read(text).theory, nlohmann::json::parse(text).value("theory", "")) << text;
      ++accepted;
    } catch (const nlohmann::json::parse_error&) {
      EXPECT_THAT(error_of(text).message, HasSubstr("malformed JSON")) << text;
    }
  }
  EXPECT_GT(accepted, 1000);
  EXPECT_THAT(error_of("{\"goal\":\"a long run\n\"}").message, HasSubstr("line 1, column 20"));
}

TEST(Requests, EveryFaultHasItsLineAndColumn) {
  EXPECT_THAT(error_of("{\"goal\": \"é\",\r\n \"é\": x}").details,
              ElementsAre(FieldsAre("request", 2, 7, HasSubstr("invalid literal"))));
  EXPECT_THAT(error_of("{\"one\": {\"goal\": 1},\n  \"limit\": \"2\"}").details,
              ElementsAre(FieldsAre("request", 1, 2, HasSubstr("'one'")),
                          FieldsAre("request", 2, 12, HasSubstr("'limit'"))));
}

TEST(Requests, ARefusedRequestKeepsItsId) {
  const Request request = read(R"({"odd":[{"id":1}],"id":"a\"b","op":"solve"})", Route::Session);
  EXPECT_TRUE(request.error);
  EXPECT_EQ(request.id, R"("a\"b")");
}

}  // namespace
}  // namespace resolvent::protocol
