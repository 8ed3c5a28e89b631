// The codec of what one layer adds to its parent. The bytes contain no code and no atom id.
#pragma once

#include "engine/solver/snapshot/foreign_resolver.hpp"

namespace resolvent {

class LayerWriter {
 public:
  explicit LayerWriter(const Layer& layer) : layer_(layer) {}

  void write(Encoder& out) const;
  // The changed predicates, for a change record. The layer is not in a transaction.
  void write_changes(Encoder& out, bool includes_functions) const;

 private:
  using Functions = FunctionTable;

  enum class TableEncoding : std::uint8_t { Full, ChangesIfTracked };

  std::vector<Cell> collect_ordered_atoms() const;
  void write_predicate(Encoder& out, const Predicate& predicate, TableEncoding encoding) const;
  void write_definition(Encoder& out, const Predicate& predicate,
                        const Predicate::Definition& definition, TableEncoding encoding) const;
  static void write_functions(Encoder& out, const Functions& functions);

  const Layer& layer_;
};

class LayerReader {
 public:
  LayerReader(Layer& layer, const ForeignCode::Libraries& libraries)
      : layer_(layer), foreign_(layer, libraries) {}

  // Into a new layer.
  void read(Decoder& in);
  // No query may be open on the layer.
  void read_changes(Decoder& in);

 private:
  using Functions = FunctionTable;

  Predicate& read_predicate_name(Decoder& in);
  void read_predicate(Decoder& in, Predicate& predicate);
  Predicate::Definition read_definition(Decoder& in, const Predicate& predicate);
  const Predicate& read_lower_predicate(Decoder& in, const Predicate& predicate) const;
  std::shared_ptr<ClauseTable> read_lower_table(Decoder& in, const Predicate& predicate) const;
  Functions read_functions(Decoder& in) const;
  void read_transaction(Decoder& in);

  Layer& layer_;
  ForeignCode foreign_;
};

}  // namespace resolvent
