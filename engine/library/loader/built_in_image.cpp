#include "engine/library/loader/built_in_image.hpp"

#include "engine/library/builtins/built_ins.hpp"
#include "engine/machine/library.hpp"

namespace resolvent {
namespace {

class LazyImageLoader final : public PredicateSupplier {
 public:
  LazyImageLoader(const BuiltInImage& image, Layer& layer)
      : image_(image),
        layer_(layer),
        heap_(layer.symbols(), layer.account()),
        is_supplied_(image.predicates.size()) {
    for (std::string_view atoms = image.atoms; !atoms.empty();) {
      const std::size_t size = atoms.find('\0');
      layer.symbols().intern(atoms.substr(0, size));
      atoms.remove_prefix(size + 1);
    }
    for (const BuiltInImage::FunctionRow& row : image.functions) {
      auto function = std::make_shared<Function>(library_.functions()[row.place].definition);
      function->functor = Cell{row.functor};
      layer.define_function(Cell{row.functor}, std::move(function));
    }
  }

  bool supply(Cell functor) override {
    const auto row = std::ranges::lower_bound(image_.predicates, bits(functor), {}, &Row::functor);
    if (row == image_.predicates.end() || row->functor != bits(functor)) return false;
    define(row - image_.predicates.begin());
    return true;
  }

  void supply_all() override {
    for (std::size_t index = 0; index < is_supplied_.size(); ++index) {
      if (!is_supplied_[index]) define(index);
    }
  }

 private:
  using Row = BuiltInImage::PredicateRow;

  void define(std::size_t index) {
    is_supplied_[index] = true;
    const Row& row = image_.predicates[index];
    const Cell functor{row.functor};
    if (row.is_primitive) {
      auto primitive = std::make_shared<Primitive>(library_.primitives()[row.start].definition);
      primitive->functor = functor;
      layer_.define_primitive(functor, primitive, primitive->traits(), row.properties.protection);
    } else {
      layer_.declare(functor, row.properties);
      add_clauses(row);
    }
    layer_.set_meta_arguments(functor, row.meta_arguments);
  }

  void add_clauses(const Row& row) {
    for (std::size_t offset = row.start; offset < row.end;) {
      const RecordView record = image_.clauses.subspan(offset + 1, bits(image_.clauses[offset]));
      offset += 1 + record.size();
      const Heap::Mark mark = heap_.mark();
      const std::size_t root = load_record(heap_, record);
      const Cell clause = heap_.deref(heap_[root]);
      layer_.add_clause(heap_, heap_.arg(clause, 0), heap_.arg(clause, 1), Position::Last);
      heap_.undo(mark);
    }
  }

  const Library library_ = built_in_library(Library::Texts::Dropped);
  BuiltInImage image_;
  Layer& layer_;
  Heap heap_;
  std::vector<bool> is_supplied_;
};

}  // namespace

std::unique_ptr<PredicateSupplier> open_image(const BuiltInImage& image, Layer& layer) {
  return std::make_unique<LazyImageLoader>(image, layer);
}

}  // namespace resolvent
