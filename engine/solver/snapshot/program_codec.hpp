// Refers to a program by its id. program_codec.cpp also defines save_program and restore_program.
#pragma once

#include "engine/database/layer.hpp"
#include "engine/term/byte_stream.hpp"

namespace resolvent {

// `program` is a frozen layer. Both functions are thread-safe.
void write_program_id(ByteWriter& out, const Layer& program);
// Throws BadSnapshot unless the next field is the id of `program`.
void expect_program_id(ByteReader& in, const Layer& program);

}  // namespace resolvent
