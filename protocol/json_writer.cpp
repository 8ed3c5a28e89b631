#include "protocol/json_writer.hpp"

namespace resolvent::protocol {
namespace {

void append_escape(std::string& out, unsigned char byte) {
  constexpr std::string_view kHex = "0123456789abcdef";
  switch (byte) {
    case '"': out += "\\\""; break;
    case '\\': out += "\\\\"; break;
    case '\n': out += "\\n"; break;
    case '\r': out += "\\r"; break;
    case '\t': out += "\\t"; break;
    default: out.append("\\u00").append({kHex[byte >> 4], kHex[byte & 15]});
  }
}

}  // namespace

void append_string(std::string& out, std::string_view text) {
  out += '"';
  std::size_t copied_bytes = 0;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const auto byte = static_cast<unsigned char>(text[offset]);
    if (byte >= ' ' && byte != '"' && byte != '\\') continue;
    out.append(text, copied_bytes, offset - copied_bytes);
    append_escape(out, byte);
    copied_bytes = offset + 1;
  }
  out.append(text, copied_bytes);
  out += '"';
}

void append_float(std::string& out, double value) {
  std::array<char, 32> digits{};
  const std::string_view literal(digits.data(),
                                 std::to_chars(digits.begin(), digits.end(), value).ptr);
  out += literal;
  if (literal.find_first_of(".e") == std::string_view::npos) out += ".0";
}

}  // namespace resolvent::protocol
