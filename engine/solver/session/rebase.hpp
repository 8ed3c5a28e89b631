// Moves a session to another version of its program. Each function runs on the thread that owns the
// sessions, while none of their queries is running.
#pragma once

#include "engine/solver/session.hpp"

namespace resolvent {

// Returns a session on `program` with everything that `session` has changed relative to its own
// program, at a cost proportional to those changes. Throws LimitReached, or Refusal if one of its
// libraries cannot be loaded on `program`.
//
// - For each clause that it retracted from its program, one equal clause of `program` is retracted.
//   A clause that `program` lacks is absent unless the session added it.
// - Its own clauses are added to those of `program`, at the ends where it asserted them. A static
//   predicate that it defined replaces a static one of `program`, and an abolished one stays so.
// - References to its own clauses stay valid if both sessions have SessionOptions::is_rebasable.
// - Streams, files, provided predicates, libraries and the console are copied, and output that has
//   not been taken is moved.
//
// `session` stays usable for its open queries, and shares no state with the result. As before any
// new query, a load that one of them has in progress is committed.
Session rebase_session(Session& session, const Program& program, const SessionOptions& options,
                       const Slice& slice = {});

// From now on, each change that a query of `from` makes to clauses, flags, operators, data,
// libraries or files is also applied to `to`; null stops that. An error or a limit in `to` is
// raised in that query. `from` shares ownership of the state of `to`, so the Session object may be
// moved. Output stays in `from`. A file that the query opens reaches `to` when it is closed. If
// `to` forwards in turn, the change is passed on; such a chain must not be a cycle.
void forward_changes(Session& from, Session* to);

}  // namespace resolvent
