// The codec of the input that a load has not consumed, which is part of its image.
#pragma once

#include "engine/solver/source.hpp"

namespace resolvent {

class Decoder;
class Encoder;

// Calls `source.retractions` and `source.facts`, and replaces them with functions that replay the
// same rows or throw the same Refusal. `heap` is scratch space.
void write_load_source(Encoder& out, Source& source, bool includes_texts, Heap& heap);
Source read_load_source(Decoder& in);

}  // namespace resolvent
