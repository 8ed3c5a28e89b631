// image_maker FILE: installs the built-in library, and writes the result as the C++ behind
// built_in_image(). The build runs it.
#include <fstream>
#include <iostream>
#include <sstream>

#include "engine/database/clause_cursor.hpp"
#include "engine/library/builtins/built_ins.hpp"
#include "engine/library/builtins/control/undefined_predicate.hpp"
#include "engine/library/loader/install.hpp"

namespace resolvent {
namespace {

class ImageMaker {
 public:
  ImageMaker() {
    const std::shared_ptr<const Operators> standard = layer_.settings().operators;
    try {
      install(loaded_, layer_, heap_);
    } catch (const PrologError& error) {
      throw std::runtime_error(explain_exception(layer_, heap_, error.ball));
    }
    if (layer_.settings().operators != standard) {
      throw std::runtime_error("an operator belongs in operators.cpp, or in a module's exports");
    }
    std::ranges::sort(loaded_.predicates);
  }

  void write(std::ostream& out) {
    std::ostringstream data;
    write_data(data);
    out << "#include \"engine/library/loader/built_in_image.hpp\"\n\nnamespace resolvent {\n"
        << data.view()
        << "BuiltInImage built_in_image() {\n"
           "  return {{kAtoms, sizeof kAtoms - 1}, kPredicates, kFunctions, kClauses, "
        << checksum(data.view()) << "U};\n}\n}\n";
  }

 private:
  void write_data(std::ostream& out) {
    write_atoms(out << "constexpr char kAtoms[] =\n");
    out << ";\nconstexpr BuiltInImage::PredicateRow kPredicates[] = {\n";
    for (const Cell functor : loaded_.predicates) write_predicate(out, *layer_.find_here(functor));
    out << "};\nconstexpr BuiltInImage::FunctionRow kFunctions[] = {\n";
    for (const Cell functor : loaded_.functions) {
      out << '{' << bits(functor) << "U," << place_of(functor, loaded_.library->functions())
          << "},\n";
    }
    out << "};\nconstexpr Cell kClauses[] = {\n";
    for (const Cell cell : clauses_) out << "Cell{" << bits(cell) << "U},\n";
    out << "};\n";
  }

  void write_atoms(std::ostream& out) const {
    for (std::uint32_t id = first_atom_; id < layer_.symbols().end_id(); ++id) {
      out << '"' << std::oct;
      for (const unsigned char byte : layer_.symbols().text(atom_with_id(id))) {
        if (byte == 0) throw std::runtime_error("an atom has a zero byte");
        out << '\\' << static_cast<unsigned>(byte);
      }
      out << std::dec << "\\0\"\n";
    }
  }

  void write_predicate(std::ostream& out, const Predicate& predicate) {
    out << '{' << bits(predicate.functor()) << "U,{" << predicate.get_meta_arguments().codes
        << "U}";
    // The bindings stop this from compiling once Properties has another member.
    const auto& [protection, dynamic, discontiguous, multifile, tabled, expanded, uncompiled,
                 source, det] = predicate.properties();
    out << ",{Protection{" << static_cast<int>(protection) << "}," << dynamic << ','
        << discontiguous << ',' << multifile << ',' << tabled << ',' << expanded << ','
        << uncompiled << ",Cell{" << bits(source) << "U}," << det << "},";
    if (predicate.primitive() != nullptr) {
      out << "true," << place_of(predicate.functor(), loaded_.library->primitives()) << ",0},\n";
      return;
    }
    out << "false," << clauses_.size() << ',';
    for_each_clause(*predicate.clauses(), [&](ClauseRef clause) {
      const Record record(heap_, clause.load(heap_, predicate.functor()));
      clauses_.push_back(Cell{record.view().size()});
      clauses_.append_range(record.view());
    });
    out << clauses_.size() << "},\n";
  }

  // The last one declared has the name, as in install().
  std::size_t place_of(Cell functor, const auto& declarations) const {
    std::size_t place = declarations.size() - 1;
    while (
        !declarations.at(place).signature.covers(heap_.atom_text(functor), functor_arity(functor)))
      --place;
    return place;
  }

  Layer layer_{nullptr};
  std::uint32_t first_atom_ = layer_.symbols().end_id();
  Heap heap_{layer_.symbols(), layer_.account()};
  LoadedLibrary loaded_{.library = std::make_shared<const Library>(built_in_library())};
  std::vector<Cell> clauses_;
};

}  // namespace
}  // namespace resolvent

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::runtime_error("usage: image_maker FILE");
    std::ofstream file(argv[1]);
    resolvent::ImageMaker().write(file);
    if (!file.flush()) throw std::runtime_error("the image cannot be written");
  } catch (const std::exception& failure) {
    std::cerr << "In the built-in library: " << failure.what() << '\n';
    return 1;
  }
}
