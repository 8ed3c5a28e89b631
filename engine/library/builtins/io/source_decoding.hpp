// Decoding of the Prolog source files that a session has written.
#pragma once

#include "engine/library/builtins/io/streams.hpp"

namespace resolvent {

// Returns a UTF-8 copy of `bytes`. A byte-order mark overrides `encoding`, and each directive
// `:- encoding(Name)` applies to the bytes after it. Throws PrologError if they are malformed, or
// if Name is unknown.
std::shared_ptr<const SourceFile> decode_source(const Request& request, std::string_view bytes,
                                                TextEncoding encoding);

}  // namespace resolvent
