// The state of the source texts that one query is loading. Used only by the query's thread.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <deque>

#include "engine/database/settings.hpp"
#include "engine/library/loader/diagnostic.hpp"
#include "engine/machine/host.hpp"
#include "engine/syntax/position.hpp"

namespace resolvent {

class Loading final : public QueryExtension {
 public:
  static constexpr ExtensionSlot kSlot = ExtensionSlot::Loader;
  // After this many errors, the remainder of a text is not read.
  static constexpr std::size_t kMaxDiagnostics = 1000;

  struct Place {
    Cell source = kNil;
    std::size_t line = 0;
    std::size_t column = 0;
  };
  struct OpenSource {
    Cell name;
    std::shared_ptr<const SourceFile> file;
    TextPosition next;
    // The name of the encoding in force, which an included file inherits. Empty for the default.
    std::string encoding;
  };
  // One if/elif/else/endif.
  struct Conditional {
    enum class Branch : std::uint8_t { Taken, Searching, Skipped };

    Branch branch;
    Place place;
    bool in_else = false;
  };
  struct Initialization {
    Record goal;
    Place place;

    void for_each_symbol(const std::function<void(Cell)>& visit) const {
      visit(place.source);
      for_each_cell(goal.view(), std::cref(visit));
    }
  };
  // One consulted text, with the texts that it includes.
  struct Unit {
    Cell source;
    // The innermost is last. Empty once all input is read and only initialization goals remain.
    std::vector<OpenSource> texts;
    // The location of the current term.
    Place place;
    std::vector<Conditional> conditionals;
    std::vector<Initialization> initializations;
    std::size_t initializations_run = 0;
    // The main goal from initialization/2, which runs last and then halts.
    std::optional<Initialization> main;
    // The predicates that this unit has added clauses to, and whether each has had a discontiguous
    // warning.
    boost::unordered_flat_map<Cell, bool> defined;
    Cell last_defined = kNoCell;
    // Set by module/2.
    std::string module;
    std::optional<boost::unordered_flat_set<Cell>> exports;
    bool warns_of_singletons = true;
    bool warns_of_discontiguous = true;

    bool is_skipping() const {
      return !conditionals.empty() && conditionals.back().branch != Conditional::Branch::Taken;
    }
  };

  explicit Loading(const Host& host) : reservation_(host.layer().account()) {}

  std::size_t depth() const { return units_.size(); }
  // Returns the innermost unit. The reference is valid until the unit is closed.
  Unit& unit() { return units_.back(); }
  Unit& outermost_unit() { return units_.front(); }
  // Returns the innermost unit's name, or [].
  Cell source() const { return units_.empty() ? kNil : units_.back().source; }
  // Returns true if a unit or an included text called `name` is being read.
  bool is_reading(Cell name) const;
  void open(Cell name, std::shared_ptr<const SourceFile> file);
  // Closes all units except the outermost `depth`.
  void close_to(std::size_t depth);

  // Records that the innermost unit, if any, defines `functor`. Throws PrologError if another unit
  // defined it and it is private to either.
  void claim(Heap& heap, Cell functor);
  // Accounts for memory that a unit retains.
  void charge(std::size_t bytes) { reservation_.add(bytes); }

  void add_fault(const Heap& heap, const Place& place, std::string message);
  void add_syntax_error(const Heap& heap, const Place& place, std::string message);
  const std::vector<Fault>& faults() const { return diagnostics_; }
  bool has_syntax_fault() const { return has_syntax_error_; }
  void clear_diagnostics();

  // Returns true if any goal other than a declaration has run.
  bool ran_code() const { return ran_code_; }
  void mark_code_ran() { ran_code_ = true; }

  void trace_roots(const std::function<void(Cell)>& visit,
                   const std::function<void(const void*)>& visit_address) const override;
  void save(ImageWriter& out, Heap& heap) override;
  void restore(ImageReader& in, Heap& heap) override;

 private:
  struct Owner {
    Cell source;
    bool is_private;
  };

  static void transfer_state(auto& codec, auto& loading);

  std::deque<Unit> units_;
  boost::unordered_flat_map<Cell, Owner> owners_;
  std::vector<Fault> diagnostics_;
  Charge reservation_;
  bool has_syntax_error_ = false;
  bool ran_code_ = false;
};

void write_faults(Encoder& out, const std::vector<Fault>& faults);
std::vector<Fault> read_faults(Decoder& in);

}  // namespace resolvent
