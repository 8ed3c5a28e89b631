#include "engine/library/clpfd/graphs.hpp"

#include <numeric>

namespace resolvent::fd {

// Tarjan's algorithm.
Nodes find_strong_components(const Graph& graph) {
  struct DfsFrame {
    Node node;
    Node order;
    std::size_t next_edge;
  };
  Heap& heap = graph.heap();
  Nodes component(heap, graph.size(), kNoNode);
  Nodes low_link(heap, graph.size(), kNoNode);
  Nodes node_stack(heap);
  AccountedVector<DfsFrame, 64> path(heap);
  Node visited_count = 0;
  const auto enter = [&](Node node) {
    heap.spend(1 + graph.edges(node).size());
    path.push({node, low_link[node] = visited_count++, 0});
    node_stack.push(node);
  };
  for (Node root = 0; root < graph.size(); ++root) {
    if (low_link[root] == kNoNode) enter(root);
    while (!path.empty()) {
      auto& [node, order, next_edge] = path.back();
      const std::span<const Node> edges = graph.edges(node);
      for (; next_edge < edges.size() && low_link[edges[next_edge]] != kNoNode; ++next_edge) {
        const Node target = edges[next_edge];
        if (component[target] == kNoNode)
          low_link[node] = std::min(low_link[node], low_link[target]);
      }
      if (next_edge < edges.size()) {
        enter(edges[next_edge]);
        continue;
      }
      while (low_link[node] == order && component[node] == kNoNode)
        component[node_stack.pop()] = node;
      path.pop();
    }
  }
  return component;
}

Assignment::Assignment(const Graph& candidates, const Nodes& min_loads, const Nodes& max_loads)
    : candidates_(candidates),
      value_of_(candidates.heap(), candidates.size(), kNoNode),
      next_assigned_(candidates.heap(), candidates.size(), kNoNode),
      first_assigned_(candidates.heap(), max_loads.size(), kNoNode),
      load_(candidates.heap(), max_loads.size(), 0),
      reached_in_(candidates.heap(), max_loads.size(), 0),
      reached_from_(candidates.heap(), max_loads.size(), kNoNode),
      components_(candidates.heap()) {
  // Augmenting never lowers a value's load, so the minimum loads are satisfied first.
  const std::int64_t required_count =
      std::accumulate(min_loads.begin(), min_loads.end(), std::int64_t{0});
  exists_ = (required_count == 0 || assign_variables(min_loads) == required_count) &&
            assign_variables(max_loads) == candidates.size();
  if (exists_) components_ = find_strong_components(build_residual_graph(min_loads, max_loads));
}

// Returns the number of variables that have a value.
Node Assignment::assign_variables(const Nodes& capacity) {
  Node count = 0;
  for (Node variable = 0; variable < candidates_.size(); ++variable) {
    if (value_of_[variable] != kNoNode || augment(variable, capacity)) ++count;
  }
  return count;
}

bool Assignment::augment(Node variable, const Nodes& capacity) {
  ++search_count_;
  Nodes queue(candidates_.heap(), 1, variable);
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const Node from = queue[next];
    candidates_.heap().spend(candidates_.edges(from).size());
    for (Node value : candidates_.edges(from)) {
      if (std::exchange(reached_in_[value], search_count_) == search_count_) continue;
      reached_from_[value] = from;
      if (load_[value] < capacity[value]) {
        while (value != kNoNode) {
          const Node reassigned = reached_from_[value];
          reassign(reassigned, std::exchange(value, value_of_[reassigned]));
        }
        return true;
      }
      for (Node assigned = first_assigned_[value]; assigned != kNoNode;
           assigned = next_assigned_[assigned]) {
        queue.push(assigned);
      }
    }
  }
  return false;
}

void Assignment::reassign(Node variable, Node value) {
  if (const Node old_value = std::exchange(value_of_[variable], value); old_value != kNoNode) {
    Node* link = &first_assigned_[old_value];
    while (*link != variable) link = &next_assigned_[*link];
    *link = next_assigned_[variable];
    --load_[old_value];
  }
  next_assigned_[variable] = std::exchange(first_assigned_[value], variable);
  ++load_[value];
}

// An edge from one value to another means that a variable assigned the first could take the second.
// An extra node represents the slack in the loads. Any other assignment differs from this one by
// cycles.
Graph Assignment::build_residual_graph(const Nodes& min_loads, const Nodes& max_loads) const {
  Graph graph(candidates_.heap());
  const auto slack = static_cast<Node>(load_.size());
  for (Node value = 0; value < slack; ++value) {
    for (Node assigned = first_assigned_[value]; assigned != kNoNode;
         assigned = next_assigned_[assigned]) {
      for (const Node other : candidates_.edges(assigned)) graph.add_edge(other);
    }
    if (load_[value] < max_loads[value]) graph.add_edge(slack);
    graph.close_node();
  }
  for (Node value = 0; value < slack; ++value) {
    if (load_[value] > min_loads[value]) graph.add_edge(value);
  }
  graph.close_node();
  return graph;
}

}  // namespace resolvent::fd
