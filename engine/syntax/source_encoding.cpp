#include "engine/syntax/source_encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include "engine/syntax/position.hpp"
#include "engine/syntax/token_stream.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kUtf8Encoding = "UTF-8";

using EncodingEntry = std::pair<std::string_view, std::string_view>;

// UTF-32LE precedes UTF-16LE, whose mark is a prefix of its own.
constexpr auto kEncodingsByMark = std::to_array<EncodingEntry>({{kByteOrderMark, kUtf8Encoding},
                                                                {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                                                {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                                                {"\xFF\xFE", "UTF-16LE"},
                                                                {"\xFE\xFF", "UTF-16BE"}});

// Prolog's encoding names. Any other name is passed to iconv unchanged.
constexpr auto kEncodingsByPrologName = std::to_array<EncodingEntry>({{"utf8", kUtf8Encoding},
                                                                      {"text", kUtf8Encoding},
                                                                      {"default", kUtf8Encoding},
                                                                      {"ascii", kUtf8Encoding},
                                                                      {"iso_latin_1", "ISO-8859-1"},
                                                                      {"octet", "ISO-8859-1"}});

struct EncodingDirective {
  std::size_t end_offset;
  std::string encoding;
};

// Reads the rest of a clause after its `:-`. Returns the argument if the goal is encoding/1.
std::optional<std::string> read_encoding_argument(TokenStream& tokens) {
  if (tokens.read_next() == TokenKind::Open) tokens.read_next();
  if (tokens.get_name() != "encoding" || !tokens.is_functor()) return std::nullopt;
  tokens.read_next();
  if (tokens.read_next() != TokenKind::Name) return std::nullopt;
  std::string name(tokens.get_name());
  if (tokens.read_next() != TokenKind::Close) return std::nullopt;
  const auto* entry = std::ranges::find(kEncodingsByPrologName, name, &EncodingEntry::first);
  return entry != kEncodingsByPrologName.end() ? std::string(entry->second) : name;
}

std::vector<EncodingDirective> find_encoding_directives(std::string_view bytes) {
  const std::size_t last_offset = bytes.rfind("encoding(");
  if (last_offset == std::string_view::npos) return {};
  // The lexer requires valid UTF-8. Replacing each non-ASCII byte preserves the offsets.
  std::string ascii(bytes.substr(0, bytes.find(')', last_offset)));
  std::ranges::replace_if(ascii, [](unsigned char byte) { return byte >= 0x80; }, 'x');
  ascii += ')';
  TokenStream tokens(ascii, ascii.starts_with("#!") ? std::min(ascii.find('\n'), ascii.size()) : 0);
  std::vector<EncodingDirective> directives;
  for (bool is_clause_start = true; tokens.read_next() != TokenKind::EndOfText;
       is_clause_start = tokens.get_token().ends_clause()) {
    if (!is_clause_start || (tokens.get_name() != ":-" && tokens.get_name() != "?-")) continue;
    if (std::optional<std::string> encoding = read_encoding_argument(tokens)) {
      directives.push_back({std::min(tokens.get_token().end, bytes.size()), std::move(*encoding)});
    }
  }
  return directives;
}

// Reports an error at the end of `decoded_text`.
[[noreturn]] void throw_decoding_error(std::string_view name, std::string_view decoded_text,
                                       const std::string& reason) {
  if (decoded_text.starts_with(kByteOrderMark)) decoded_text.remove_prefix(kByteOrderMark.size());
  TextPosition position;
  position.advance(decoded_text);
  throw std::runtime_error(std::string(name) + ":" + std::to_string(position.line) + ":" +
                           std::to_string(position.column) + ": " + reason);
}

// Converts `bytes` from `encoding` to UTF-8, and appends them to `text`.
void append_decoded(std::string_view name, std::string_view bytes, const std::string& encoding,
                    std::string& text) {
  if (encoding == kUtf8Encoding) {
    const std::size_t invalid_offset = find_invalid_utf8(bytes);
    text += bytes.substr(0, invalid_offset);
    if (invalid_offset == std::string_view::npos) return;
    throw_decoding_error(name, text,
                         "the text is not valid UTF-8; save the file as UTF-8, or declare its "
                         "encoding, as in ':- encoding(iso_latin_1).'");
  }
  const iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw_decoding_error(name, text, "unknown encoding '" + encoding + "'");
  const std::unique_ptr<void, int (*)(iconv_t)> closer(converter, iconv_close);
  char* input = const_cast<char*>(bytes.data());  // iconv() does not write to it
  std::array<char, 16'384> buffer;
  for (std::size_t input_size = bytes.size(); input_size > 0;) {
    char* output = buffer.data();
    std::size_t output_size = buffer.size();
    const bool is_invalid =
        iconv(converter, &input, &input_size, &output, &output_size) == SIZE_MAX && errno != E2BIG;
    text.append(buffer.data(), output);
    if (is_invalid) throw_decoding_error(name, text, "the text is not valid " + encoding);
  }
}

}  // namespace

DecodedSource decode_source(std::string_view name, std::string_view bytes,
                            std::string_view initial_encoding) {
  DecodedSource source{.encoding = std::string(initial_encoding)};
  for (const auto& [mark, encoding] : kEncodingsByMark) {
    if (!bytes.starts_with(mark)) continue;
    append_decoded(name, bytes, std::string(encoding), source.text);
    return source;
  }
  const std::vector<EncodingDirective> directives = find_encoding_directives(bytes);
  std::size_t offset = 0;
  for (const auto& [end_offset, encoding] : directives) {
    const std::string_view segment = bytes.substr(offset, end_offset - offset);
    // A header comment often precedes the first directive, and is in the encoding that it declares.
    if (offset == 0 && find_invalid_utf8(segment) != std::string_view::npos)
      source.encoding = encoding;
    append_decoded(name, segment, source.encoding, source.text);
    source.encoding = encoding;
    offset = end_offset;
  }
  append_decoded(name, bytes.substr(offset), source.encoding, source.text);
  return source;
}

}  // namespace resolvent
