// Encodes transitions, inspections and proofs as JSON. Each function appends the members of an
// object, without braces.
#pragma once

#include "engine/solver/query/inspection.hpp"
#include "protocol/term_encoder.hpp"

namespace resolvent::protocol {

void append_transition(TermEncoder& encoder, const Transition& transition);
void append_inspection(TermEncoder& encoder, const Inspection& inspection);
// Appends the inspection of a query whose theory is still loading.
void append_unstarted(std::string& out, bool traced);
void append_proof(TermEncoder& encoder, const Proof& proof);

// Appends the predicate, source, clause and line of `location`, where set, each after a comma.
void append_location(std::string& out, const StackFrame& location);

}  // namespace resolvent::protocol
