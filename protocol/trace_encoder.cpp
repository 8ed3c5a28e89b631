#include "protocol/trace_encoder.hpp"

#include <utility>

#include "protocol/json_writer.hpp"
#include "protocol/reply.hpp"

namespace resolvent::protocol {
namespace {

// Indexed by ChoicePoint::Kind.
constexpr auto kChoiceKinds = std::to_array<std::string_view>({"clauses", "branch", "primitive"});

void append_goal(TermEncoder& encoder, Cell goal) {
  if (goal == kNoCell) return;
  encoder.out() += R"(,"goal":)";
  encoder.append(goal);
}

// Writes a comma before each member.
void append_frame(TermEncoder& encoder, const Frame& frame) {
  std::string& out = encoder.out();
  append_goal(encoder, frame.goal);
  append_location(out, frame.place);
  if (frame.variables.empty()) return;
  out += R"(,"variables":)";
  append_bindings(encoder, frame.variables);
}

void append_frame_with_depth(TermEncoder& encoder, const Frame& frame) {
  append_integer(encoder.out() += R"("depth":)", frame.depth);
  append_frame(encoder, frame);
}

}  // namespace

void append_location(std::string& out, const StackFrame& location) {
  if (!location.predicate.empty()) append_string(out += R"(,"predicate":)", location.predicate);
  if (!location.source.empty()) append_string(out += R"(,"source":)", location.source);
  if (location.clause != 0) append_integer(out += R"(,"clause":)", location.clause);
  if (location.line != 0) append_integer(out += R"(,"line":)", location.line);
}

void append_transition(TermEncoder& encoder, const Transition& transition) {
  std::string& out = encoder.out();
  append_integer(out += R"("step":)", transition.step);
  append_string(out += R"(,"state":)", state_name(transition.state));
  append_integer(out += R"(,"depth":)", transition.depth);
  append_goal(encoder, transition.goal);
  if (transition.goal == kNoCell) out += R"(,"goal":null)";
  if (transition.proved) out += R"(,"proved":true)";
}

void append_inspection(TermEncoder& encoder, const Inspection& inspection) {
  std::string& out = encoder.out();
  append_transition(encoder, inspection.now);
  out += inspection.traced ? R"(,"traced":true)" : R"(,"traced":false)";
  out += R"(,"frames":[)";
  append_joined(out, inspection.frames, [&](const Frame& frame) {
    out += '{';
    append_frame_with_depth(encoder, frame);
    out += '}';
  });
  out += R"(],"choice_points":[)";
  append_joined(out, inspection.choice_points, [&](const ChoicePoint& choice_point) {
    append_string(out += R"({"kind":)", kChoiceKinds.at(std::to_underlying(choice_point.kind)));
    if (inspection.traced) append_integer(out += R"(,"depth":)", choice_point.frame.depth);
    append_frame(encoder, choice_point.frame);
    out += '}';
  });
  append_integer(out += R"(],"choice_point_count":)", inspection.choice_point_count);
}

void append_unstarted(std::string& out, bool traced) {
  out += R"("step":0,"state":"Init","depth":0,"goal":null,"traced":)";
  out += traced ? "true" : "false";
  out += R"(,"frames":[],"choice_points":[],"choice_point_count":0)";
}

void append_proof(TermEncoder& encoder, const Proof& proof) {
  std::string& out = encoder.out();
  out += R"("proof":)";
  std::size_t open_count = 0;
  const auto close_to_depth = [&](std::size_t depth) {
    for (; open_count > depth; --open_count) out += "]}";
  };
  for (const Frame& node : proof.nodes) {
    close_to_depth(node.depth);
    out += out.back() == '}' ? ",{" : "{";
    append_frame_with_depth(encoder, node);
    out += R"(,"children":[)";
    ++open_count;
  }
  close_to_depth(0);
}

}  // namespace resolvent::protocol
