// The codec of a query image. It refers to code and clause tables by name, so an image is valid
// only under one engine fingerprint.
#pragma once

#include "engine/database/clause_cursor.hpp"
#include "engine/database/layer.hpp"
#include "engine/term/decoder.hpp"
#include "engine/term/encoder.hpp"

namespace resolvent {

// The parts of its session's layer that an image refers to, and that can be replaced.
struct ImageDependencies {
  struct Definition {
    const Predicate* predicate;
    std::uint64_t generation;
  };

  // The predicates whose current clause table or primitive the image uses.
  std::vector<Definition> definitions;
  // Whether the image is valid only for the state of the session in which it was saved.
  bool requires_same_state = false;
};

class ImageWriter : public Encoder {
 public:
  // `layer` is the session's layer, and must outlive the writer.
  explicit ImageWriter(const Layer& layer)
      : ImageWriter(layer, layer.built_in().symbols().end_id()) {}
  // `predefined_count` is as for Encoder. Only the value above gives an image that can be restored.
  ImageWriter(const Layer& layer, std::uint32_t predefined_count)
      : Encoder(layer.symbols(), predefined_count), layer_(layer) {}

  const Layer& get_layer() const { return layer_; }
  ImageDependencies& get_dependencies() { return dependencies_; }
  void write_site(const Site& site);
  // Writes a reference if `table` is its predicate's current table, and otherwise its rows.
  void write_table(const ClauseTable& table);

 private:
  using IndexByAddress = boost::unordered_flat_map<const void*, std::size_t>;

  // Returns false at the first use of `address`; the caller then writes the object itself.
  bool write_back_reference(const void* address, IndexByAddress& written);
  void write_predicate(const Predicate& predicate);
  void write_generation(const Predicate& predicate);
  void write_primitive(const PrimitiveSite& site);
  void write_code(const Code& code, const Predicate& owner);

  const Layer& layer_;
  ImageDependencies dependencies_;
  IndexByAddress sites_;
  IndexByAddress tables_;
  IndexByAddress codes_;
};

// Adds the image's retired tables, code and primitives to the session's layer.
class ImageReader : public Decoder {
 public:
  // Recreates a primitive that the layer no longer defines: a provided one, or a library's.
  using PrimitiveFactory =
      std::function<std::shared_ptr<const Primitive>(Cell functor, bool is_provided)>;

  ImageReader(std::string_view bytes, Layer& layer, PrimitiveFactory make_primitive)
      : Decoder(bytes, layer.symbols(), layer.built_in().symbols().end_id()),
        layer_(layer),
        make_primitive_(std::move(make_primitive)) {}

  const Layer& get_layer() const { return layer_; }
  ImageDependencies& get_dependencies() { return dependencies_; }
  // Whether the session is in a later state than when the image was saved.
  bool has_session_changed() const { return has_session_changed_; }
  void set_session_changed(bool has_changed) { has_session_changed_ = has_changed; }
  // `heap` is scratch space for the compiler.
  const Site& read_site(Heap& heap);
  std::shared_ptr<const ClauseTable> read_table();

 private:
  // Resolves a back reference in `cache`, or calls `read_new` and appends its result.
  template <typename Item, typename ReadNew>
  Item read_cached(std::vector<Item>& cache, ReadNew read_new);
  const Site* read_new_site(Heap& heap);
  std::shared_ptr<const ClauseTable> read_new_table();
  const Predicate& read_predicate();
  void read_generation(const Predicate& predicate);
  const PrimitiveSite& read_primitive();
  const Code* read_new_code(Heap& heap);
  const Code* read_session_code(const Predicate& owner, Heap& heap);

  Layer& layer_;
  PrimitiveFactory make_primitive_;
  ImageDependencies dependencies_;
  bool has_session_changed_ = false;
  std::vector<const Site*> sites_;
  std::vector<std::shared_ptr<const ClauseTable>> tables_;
  std::vector<const Code*> codes_;
};

}  // namespace resolvent
