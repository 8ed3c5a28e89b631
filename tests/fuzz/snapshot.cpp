// The bytes of a program or a session, with a right checksum, are refused or can be used. A
// query's image may follow a session's. It is refused or restored, but not run: see
// docs/snapshots.md.
#include "engine/solver/snapshot.hpp"

#include "engine/term/encoding.hpp"
#include "engine/term/snapshot_error.hpp"
#include "tests/fuzz/fuzzing.hpp"
#include "tests/fuzz/sandbox.hpp"

namespace resolvent {
namespace {

void use(Session& session) {
  for (const char* goal :
       {"forall((current_predicate(N/A), functor(G, N, A)), ignore(catch(G, _, true)))",
        "current_predicate(N/A), functor(H, N, A), catch(retract((H :- B)), _, fail)",
        "forall(nb_current(_, V), print(V)), recorded(_, X)",
        "forall(stream_property(S, input), catch(read(S, _), _, true)), current_op(P, T, O)"}) {
    run_briefly(session, goal);
  }
  save_session(session);
}

std::string sealed(std::string_view bytes) {
  const std::uint64_t sum = checksum(bytes);
  return std::string(bytes).append(reinterpret_cast<const char*>(&sum), sizeof sum);
}

}  // namespace

void fuzz(std::string_view input) {
  const std::size_t image_at = std::min(input.find("RsvQ"), input.size());
  const std::string bytes = sealed(input.substr(0, image_at));
  const Program built_in = built_in_program();
  with_small_limits([&](const SessionOptions& options) {
    try {
      Session session = bytes.starts_with("RsvP")
                            ? Session(restore_program(bytes, built_in, options.budget), options)
                            : restore_session(bytes, built_in, options);
      if (image_at == input.size()) return use(session);
      discard(restore_query(sealed(input.substr(image_at)), session));
    } catch (const BadSnapshot&) {
      // The refusal that is promised.
    }
  });
}

}  // namespace resolvent
