#include <format>

#include "tests/unit/syntax/fixture.hpp"

namespace resolvent {
namespace {

TEST_F(Syntax, ReadsTokens) {
  for (const auto& [text, term] : Rows{
           {"[1_000_000, 1 000, 0x1F, 0o17, 0b11, 36'z]", "[1000000,1000,31,15,3,35]"},
           {R"([0'a, 0''', 0' , 0'\n, 0'\s, 0'é])", "[97,39,32,10,32,233]"},
           {"[1e10, 1.5E-7, 1e-400, 1.0Inf, -1.0Inf, 1.5NaN]",
            "[10000000000.0,1.5e-7,0.0,1.0Inf,-1.0Inf,1.5NaN]"},
           {"-1152921504606846976-123456789012345678901234567890",
            "-(-1152921504606846976,123456789012345678901234567890)"},
           {R"('\x41\\101\\u00e9\e''')", R"('AAé\x1B\\'')"},
           {"'a\\\r\nb\r\nc\\c  d'", R"('ab\ncd')"},
           {R"(f("a""b", `ab`))", R"(f("a\"b",[97,98]))"},
           {"é(É, 日本, ∀)", "é(É,日本,∀)"},
           {"a /* b /* c */ d */ + % e\n f", "+(a,f)"},
           {"\xEF\xBB\xBF#!/bin/prolog\r\na.", "a"},
           {"#!/bin/prolog\r% b\ra.", "a"},
       }) {
    EXPECT_EQ(canonical(text), term) << text;
  }
}

TEST_F(Syntax, ReadsOperators) {
  for (const auto& [text, term] : Rows{
           {"a:-b,c;d->e", ":-(a,;(','(b,c),->(d,e)))"},
           {"1-2-3^4^5", "-(-(1,2),^(3,^(4,5)))"},
           {"[- 1, -1, -(1), a- 1, a -1, +1]", "[-(1),-1,-(1),-(a,1),-(a,1),+(1)]"},
           {"f(a:-b, c|d)", "f(:-(a,b),'|'(c,d))"},
           {"[a:-b|c]", "[:-(a,b)|c]"},
           {"- = -", "=(-,-)"},
           {"- = *", "=(-,*)"},
           {"dynamic mod/2, table/1", "dynamic(','(/(mod,2),/(table,1)))"},
           {"X = \\+ a, b", "','(=(X,\\+(a)),b)"},
           {"\\+ (a,b)", "\\+(','(a,b))"},
           {"'-' - 1", "-(-,1)"},
           {"[]([ ], { }, {}(a))", "[]([],{},{a})"},
       }) {
    EXPECT_EQ(canonical(text), term) << text;
  }
}

TEST_F(Syntax, NamesTheKindOfFault) {
  for (const auto& [text, kind] : Rows{
           {"a b", "operator_expected"},
           {"a = b = c", "operator_clash"},
           {"f(a+)", "operator_balance"},
           {"f(,)", "quoted_punctuation"},
           {"[a|b|c]", "list_rest"},
           {"'\\q'", "undefined_char_escape(q)"},
           {"\"a", "end_of_file_in_quoted('\"')"},
           {"/* a", "end_of_file_in_block_comment"},
           {"1e400", "float_overflow"},
           {"a. b", "end_of_clause_expected"},
           {"", "end_of_clause"},
           {"a\x01", "illegal_character"},
       }) {
    EXPECT_EQ(rewritten(text), "fault: " + std::string(kind)) << text;
  }
}

TEST_F(Syntax, IsoRefusesExtensions) {
  flags.iso = true;
  for (const char* text : {"f(a:-b)", "- = -", "X = \\+ a", "1e10", "1_000", "2'101", "'\\e'",
                           "'\\101'", "'a\nb'", "'a\tb'", "0''"}) {
    EXPECT_EQ(parsed(text), kNoCell) << text;
  }
  EXPECT_EQ(parsed("- 1"), small_int(-1));
  EXPECT_EQ(rewritten("f(table/1, -, (-)/2)"), "f((table)/1,-,(-)/2)");
}

TEST_F(Syntax, ListsEveryFaultWithItsPlace) {
  const std::string_view text = "ok(1).\r\n  é(a b).\r\nok('2).\r\nok(3).\r\nlast";
  std::vector<std::string> seen;
  for (TextPosition at;;) {
    Reader reader(heap, operators, flags, text, at);
    const ReadStatus status = reader.read();
    if (status == ReadStatus::EndOfText) break;
    const bool faulty = status == ReadStatus::Fault;
    const TextPosition place = faulty ? reader.fault().position : reader.start();
    seen.push_back(std::to_string(place.line) + ":" + std::to_string(place.column) + " " +
                   (faulty ? reader.fault().message : written(reader.term())));
    at = reader.position();
  }
  EXPECT_EQ(seen, (std::vector<std::string>{"1:1 ok(1)",
                                            "2:7 Expected an operator, `,` or `)`, but found `b`",
                                            "3:4 This ' is never closed", "4:1 ok(3)",
                                            "5:5 The last clause does not end with a full stop"}));
}

TEST_F(Syntax, CountsLinesHoweverTheyEnd) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    // An odd start puts a CRLF across the boundary between two pieces that are counted.
    std::string text = std::format("f( % a{0}'b\\{0}c',", end);
    if (text.size() % 2 == 0) text += ' ';
    for (int i = 0; i < 10'000; ++i) text += end;
    text += " d e).";
    Reader reader(heap, operators, flags, text);
    ASSERT_EQ(reader.read(), ReadStatus::Fault);
    EXPECT_EQ(reader.fault().position.line, 10'003U);
    EXPECT_EQ(reader.fault().position.column, 4U);
  }
  EXPECT_EQ(parsed("'a\rb'"), heap.atom("a\rb"));
}

TEST_F(Syntax, CountsOccurrencesOfManyVariables) {
  std::string text = "f(_";
  for (int i = 0; i < 3000; ++i) text += ",V" + std::to_string(i % 2000);
  text += ").";
  Reader reader(heap, operators, flags, text);
  ASSERT_EQ(reader.read(), ReadStatus::Term);
  ASSERT_EQ(reader.variables().size(), 2000U);
  EXPECT_EQ(reader.variables()[999].occurrences, 2U);
  EXPECT_EQ(reader.variables()[1000].occurrences, 1U);
  EXPECT_EQ(heap.arg(reader.term(), 1), heap.arg(reader.term(), 2001));
}

TEST_F(Syntax, ConvertsCharactersOutsideQuotes) {
  flags.char_conversion = true;
  flags.conversions = std::make_shared<CharacterMap>(CharacterMap{{U'é', 'e'}, {'&', ','}});
  Reader reader(heap, operators, flags, "é('é'&b). é.");
  ASSERT_EQ(reader.read(), ReadStatus::Term);
  EXPECT_EQ(written(reader.term()), "e(é,b)");
  ASSERT_EQ(reader.read(), ReadStatus::Term);
  EXPECT_EQ(written(reader.term()), "e");
}

TEST_F(Syntax, ParsesNumbersAlone) {
  EXPECT_EQ(parse_number(heap, " /**/ -0x10", flags, Layout::Leading), small_int(-16));
  EXPECT_EQ(parse_number(heap, "+0'a", flags, Layout::None), small_int(97));
  for (const char* text : {"", " 1", "1 ", "1.", "- 1", "--1", "a", "1a"}) {
    EXPECT_EQ(parse_number(heap, text, flags, Layout::None), kNoCell) << text;
  }
}

TEST_F(Syntax, ReadsAndWritesTermsAMillionDeep) {
  constexpr int kDepth = 1'000'000;
  for (const auto& [open, close] : Rows{{"f(", ",b)"}, {"[", "]"}, {"a^", ""}, {"", "+b"}}) {
    std::string text;
    for (int i = 0; i < kDepth; ++i) text += open;
    text += 'a';
    for (int i = 0; i < kDepth; ++i) text += close;
    EXPECT_TRUE(rewritten(text) == text) << open << close;
  }
}

}  // namespace
}  // namespace resolvent
