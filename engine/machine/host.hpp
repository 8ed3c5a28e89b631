// The interface through which a machine accesses its session and query.
#pragma once

#include <cstdint>
#include <functional>

#include "engine/database/channels.hpp"
#include "engine/machine/query_extension.hpp"
#include "engine/machine/side_effect.hpp"

namespace resolvent {

class Machine;

// Primitives read the session through this interface, and change it only through apply(). Called on
// the thread that runs the machine.
class Host {
 public:
  Host() = default;
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  virtual ~Host() = default;

  virtual const Layer& layer() const = 0;
  virtual const Channels& channels() const = 0;
  virtual StreamSelection selected_streams() const = 0;
  // The query's own data: Store::Durable.
  virtual const DataStore& durable_data() const = 0;
  // The query's own text names; see database/text_names.hpp.
  virtual const DataStore& get_text_names() const = 0;
  // The total run time of the session's queries, excluding waits and pauses.
  virtual Clock::duration running_time() const = 0;
  // The state that libraries keep for the query.
  virtual QueryExtensions& get_extensions() = 0;
  // Called while a tabled call is being evaluated: see Machine::note_read.
  virtual void note_read(Cell functor, Heap& heap) = 0;
  // Throws PrologError or LimitReached, leaving the session unchanged.
  virtual void apply(const SideEffect& effect, Heap& heap) = 0;
  // The next 64 bits from the session's seedable generator.
  virtual std::uint64_t random_bits() = 0;
  // Called periodically at a safepoint, where the machine is consistent, to free retired tables and
  // unused atoms. See Machine::for_each_reference.
  virtual void collect_unused() = 0;
  // Appends to the text on user_input, if the session has a console with more input.
  virtual void await_input(Heap& /*heap*/) const {}
};

}  // namespace resolvent
