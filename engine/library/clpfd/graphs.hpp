// The graph algorithms used by the global constraints.
#pragma once

#include <span>

#include "engine/library/clpfd/accounted_vector.hpp"

namespace resolvent::fd {

using Node = std::int32_t;
using Nodes = AccountedVector<Node, 64>;
inline constexpr Node kNoNode = -1;

// Built one node at a time: call add_edge() for its edges, and then close_node().
class Graph {
 public:
  explicit Graph(Heap& heap) : starts_(heap, 1, 0), targets_(heap) {}

  void add_edge(Node target) { targets_.push(target); }
  void close_node() { starts_.push(targets_.size()); }

  Heap& heap() const { return starts_.heap(); }
  Node size() const { return static_cast<Node>(starts_.size() - 1); }
  std::span<const Node> edges(Node node) const {
    return {targets_.begin().get_ptr() + starts_[node], starts_[node + 1] - starts_[node]};
  }

 private:
  AccountedVector<std::size_t, 64> starts_;
  AccountedVector<Node, 256> targets_;
};

// Returns, for each node, the id of its strongly connected component.
Nodes find_strong_components(const Graph& graph);

// Assigns each variable one of its values, so that the number of uses of each value is between
// `min_loads` and `max_loads`. The nodes of `candidates` are the variables, and its edges lead to
// values.
class Assignment {
 public:
  Assignment(const Graph& candidates, const Nodes& min_loads, const Nodes& max_loads);

  bool exists() const { return exists_; }
  // Returns true if some assignment gives `value`, one of its candidates, to `variable`.
  bool allows(Node variable, Node value) const {
    return components_[value] == components_[value_of_[variable]];
  }
  // Returns true if some assignment leaves `value` unused. Requires load bounds of 0 and 1.
  bool can_be_unused(Node value) const {
    return load_[value] == 0 || components_[value] == components_.back();
  }

 private:
  Node assign_variables(const Nodes& capacity);
  bool augment(Node variable, const Nodes& capacity);
  void reassign(Node variable, Node value);
  Graph build_residual_graph(const Nodes& min_loads, const Nodes& max_loads) const;

  const Graph& candidates_;
  Nodes value_of_;
  // The variables assigned to each value, as linked lists.
  Nodes next_assigned_;
  Nodes first_assigned_;
  Nodes load_;
  // For each value, the last search that reached it, and the variable from which it was reached.
  Nodes reached_in_;
  Nodes reached_from_;
  Node search_count_ = 0;
  Nodes components_;
  bool exists_ = false;
};

}  // namespace resolvent::fd
