// Converts the bytes of a source file to UTF-8, which is the only encoding inside the engine.
#pragma once

#include <string>
#include <string_view>

namespace resolvent {

inline constexpr std::string_view kDefaultSourceEncoding = "UTF-8";

struct DecodedSource {
  std::string text;
  // The encoding that the last `encoding` directive selects, or else the initial one. Files that
  // this one includes inherit it.
  std::string encoding;
};

// A byte order mark determines the encoding of the whole file. Without one, `bytes` start in
// `initial_encoding`, and each `:- encoding(Name)` directive applies to the text after it. Throws
// std::runtime_error, with a message that starts with "NAME:LINE:COLUMN: ".
DecodedSource decode_source(std::string_view name, std::string_view bytes,
                            std::string_view initial_encoding = kDefaultSourceEncoding);

}  // namespace resolvent
