// The codec of a stopped machine, which is part of a query image: its heap and trail, the layout of
// its stacks, and then their live cells.
#include "engine/machine/machine_codec.hpp"

#include "engine/machine/code_reference_codec.hpp"
#include "engine/machine/collector.hpp"
#include "engine/machine/machine.hpp"

namespace resolvent {
namespace {

// Above the size of any stack, and far below overflow.
constexpr std::size_t kMaxStackCells = std::size_t{1} << 40;

// Registers and slots in the order of Stacks::walk, in which a cursor's cells are adjacent.
Buffer<Cell*> collect_live_cells(const Stacks& stacks, const Site& site, Cell* registers) {
  Buffer<Cell*> cells(stacks.frames.account());
  stacks.walk(site, registers, [&](Cell& cell) { cells.push_back(&cell); }, [](const Site&) {});
  return cells;
}

class StackWriter {
 public:
  StackWriter(ImageWriter& out, const Stacks& stacks)
      : out_(out),
        stacks_(stacks),
        written_(stacks.frames.account(), stacks.get_used_frame_bytes() / kCellBytes + 1) {}

  void write(const Site& site, Cell* registers) {
    Buffer<const Choice*> choices(stacks_.frames.account());
    for (std::size_t end = stacks_.choice; end > Stacks::kLastChoice; end = stacks_.below(end)) {
      choices.push_back(&stacks_.choice_at(end));
    }
    std::ranges::reverse(choices);
    out_.write_varint(stacks_.get_used_frame_bytes() / kCellBytes);
    Choice previous = stacks_.choice_at(sizeof(Choice));
    out_.write_varint(previous.heap_top);
    out_.write_list(choices, [&](const Choice* choice) {
      write_frames(*choice->alternative, choice->continuation, choice->frame);
      out_.write_varint(choice->saved);
      out_.write_varint((choice->frame_top - choice->frame) / kCellBytes);
      out_.write_signed_varint(static_cast<std::int64_t>(choice->heap_top - previous.heap_top));
      out_.write_varint(choice->trail_top - previous.trail_top);
      previous = *choice;
    });
    write_frames(site, stacks_.continuation, stacks_.frame);
    write_live_cells(collect_live_cells(stacks_, site, registers));
  }

 private:
  // A site, and those frames below it that have not been written.
  void write_frames(const Site& site, const Site* continuation, std::size_t end) {
    out_.write_site(site);
    if (!site.has_frame) out_.write_site(*continuation);
    out_.write_varint(end / kCellBytes);
    for (; end != Stacks::kRootFrame && !written_.test_and_set(end / kCellBytes);
         end = stacks_.header(end).parent) {
      out_.write_site(*stacks_.header(end).continuation);
      out_.write_varint((end - stacks_.header(end).parent) / kCellBytes);
    }
  }

  // The cursors with their indexes in `live`, and then all other cells.
  void write_live_cells(const Buffer<Cell*>& live) {
    for (std::size_t index = 0; index < live.size(); ++index) {
      if (!has_kind(*live[index], SymbolKind::Handle)) continue;
      std::array<Cell, ClauseCursor::kCells> saved{};
      for (std::size_t i = 0; i < saved.size(); ++i) saved.at(i) = *live[index + i];
      out_.write_varint(index + 1);
      out_.write_table(*get_handle_table(saved[0]));
      ClauseCursor(saved).save_position(out_);
    }
    out_.write_varint(0);
    for (std::size_t index = 0; index < live.size();) {
      const bool is_cursor = has_kind(*live[index], SymbolKind::Handle);
      if (!is_cursor) out_.write_cell(*live[index]);
      index += is_cursor ? ClauseCursor::kCells : 1;
    }
  }

  ImageWriter& out_;
  const Stacks& stacks_;
  Bitmap written_;
};

class StackReader {
 public:
  // `entry_ends` has the trail heights that are boundaries between entries.
  StackReader(ImageReader& in, Stacks& stacks, Heap& heap, const DecodedRange& heap_range,
              const Bitmap& entry_ends)
      : in_(in),
        stacks_(stacks),
        heap_(heap),
        heap_range_(heap_range),
        entry_ends_(entry_ends),
        frame_cells_(in.read_varint(kMaxStackCells)),
        ends_(heap.account()),
        headers_(heap.account()),
        references_(heap.account()) {}

  const Site& read(Buffer<Cell>& registers) {
    validate(frame_cells_ * kCellBytes >= Stacks::kRootFrame, "the root frame is missing");
    stacks_.frames.resize(frame_cells_ * kCellBytes);
    ends_.extend(frame_cells_ + 1);
    headers_.extend(frame_cells_);
    add_frame(Stacks::kRootFrame, {0, &kSolutionSite});
    Choice previous{&kExhaustedSite,
                    &kSolutionSite,
                    Stacks::kRootFrame,
                    Stacks::kRootFrame,
                    in_.read_varint(heap_.top()),
                    0,
                    0};
    push_choice(previous);
    push_choice(previous);
    in_.read_list([&] { push_choice(previous = read_choice_after(previous)); });
    const Site& site = read_frames(stacks_.continuation, stacks_.frame);
    stacks_.frame_top = previous.frame_top;
    for (const auto& [referring_site, end] : references_) validate_slots(*referring_site, end);

    std::size_t count = 0;
    for_each_register(site,
                      [&](Operand operand) { count = std::max(count, operand / kCellBytes + 1); });
    registers.assign(count, kNil);
    read_live_cells(collect_live_cells(stacks_, site, registers.data()));
    return site;
  }

 private:
  struct FrameReference {
    const Site* site;
    std::size_t frame;
  };

  Choice read_choice_after(const Choice& previous) {
    Choice choice{};
    choice.alternative = &read_frames(choice.continuation, choice.frame);
    choice.saved = in_.read_varint(kRegisters);
    choice.frame_top =
        choice.frame + in_.read_varint(frame_cells_ - choice.frame / kCellBytes) * kCellBytes;
    choice.heap_top = previous.heap_top + in_.read_signed_varint();
    choice.trail_top = previous.trail_top +
                       in_.read_varint(HeapInternals::trail(heap_).size() - previous.trail_top);
    validate(choice.heap_top <= heap_.top() && entry_ends_.test(choice.trail_top) &&
                 choice.saved >= choice.alternative->arguments &&
                 choice.frame_top >= previous.frame_top,
             "a choice point is malformed");
    return choice;
  }

  void push_choice(const Choice& choice) {
    stacks_.choice += choice.bytes();
    if (stacks_.choice > stacks_.choices.bytes()) stacks_.choices.grow(stacks_.choice);
    stacks_.choice_at(stacks_.choice) = choice;
  }

  const Site& read_frames(const Site*& continuation, std::size_t& frame) {
    const Site& site = in_.read_site(heap_);
    continuation = site.has_frame ? &kSolutionSite : &in_.read_site(heap_);
    frame = in_.read_varint(frame_cells_) * kCellBytes;
    references_.push_back({site.has_frame ? &site : continuation, frame});
    for (std::size_t end = frame; !ends_.test(end / kCellBytes); end = references_.back().frame) {
      const Site& next = in_.read_site(heap_);
      const std::size_t bytes = in_.read_varint(end / kCellBytes) * kCellBytes;
      validate(bytes >= sizeof(FrameHeader), "a frame is too small");
      add_frame(end, {end - bytes, &next});
      references_.push_back({&next, end - bytes});
    }
    return site;
  }

  void add_frame(std::size_t end, const FrameHeader& header) {
    const std::size_t index = end / kCellBytes;
    validate(!headers_.test_and_set(index - 1) && !headers_.test_and_set(index - 2),
             "frames overlap");
    ends_.test_and_set(index);
    stacks_.header(end) = header;
  }

  // The slots that `site` uses must be inside its frame, and must not overlap a header.
  void validate_slots(const Site& site, std::size_t end) const {
    const auto validate_slot = [&](Operand operand) {
      const auto depth = static_cast<std::size_t>(-operand);
      validate(depth <= end && !headers_.test((end - depth) / kCellBytes),
               "a slot is outside its frame");
    };
    if (&site == &kResumeSite) {
      std::size_t count = 0;
      for_each_register(*stacks_.header(end).continuation,
                        [&](Operand) { validate_slot(get_slot_operand(count++)); });
    }
    for (const Operand operand : site.live) {
      if (operand < 0) validate_slot(operand);
    }
  }

  void read_live_cells(const Buffer<Cell*>& live) {
    for (Cell* cell : live) *cell = kNoCell;
    while (std::size_t index = in_.read_varint(live.size())) {
      validate(--index + ClauseCursor::kCells <= live.size(), "a cursor is truncated");
      std::array<Cell, ClauseCursor::kCells> saved{};
      const std::shared_ptr<const ClauseTable> table = in_.read_table();
      ClauseCursor(*table, in_).save(saved);
      for (const Cell cell : saved) *live[index++] = cell;
    }
    for (Cell* cell : live) {
      if (*cell != kNoCell) continue;
      *cell = in_.read_cell();
      validate(heap_range_.is_valid_cell(*cell), "invalid offset");
    }
  }

  ImageReader& in_;
  Stacks& stacks_;
  Heap& heap_;
  const DecodedRange& heap_range_;
  const Bitmap& entry_ends_;
  std::size_t frame_cells_;
  // Both are indexed by cell of the frame stack.
  Bitmap ends_;
  Bitmap headers_;
  Buffer<FrameReference> references_;
};

void transfer_trace(auto& codec, auto& trace) {
  codec.transfer_list(trace, [&](auto& frame) {
    codec.transfer_functor(frame.functor);
    codec.transfer_atom(frame.source);
    codec.transfer_varints(frame.clause, frame.line);
  });
}

// From the top down, in the order of unwinding.
void write_trail(Encoder& out, const Buffer<Cell>& trail) {
  out.write_varint(trail.size());
  std::size_t previous = 0;
  for (std::size_t end = trail.size(); end > 0;) {
    const Cell entry = trail[--end];
    out.write_cell(entry, std::exchange(previous, index_of(entry)));
    if (!is_var(entry)) out.write_cell(trail[--end], previous);
  }
}

// Returns the trail heights that are boundaries between entries.
Bitmap read_trail(Decoder& in, Buffer<Cell>& trail, const DecodedRange& heap) {
  trail.resize(in.read_count());
  Bitmap entry_ends(trail.account(), trail.size() + 1);
  entry_ends.test_and_set(0);
  std::size_t previous = 0;
  for (std::size_t end = trail.size(); end > 0;) {
    entry_ends.test_and_set(end);
    const Cell entry = trail[--end] = in.read_cell(previous);
    previous = index_of(entry);
    validate(heap.is_term_at(previous) && (is_var(entry) || (is_struct(entry) && end > 0)),
             "the trail is malformed");
    if (!is_var(entry)) trail[--end] = in.read_cell(previous);
    validate(heap.is_valid_cell(trail[end]), "the trail is malformed");
  }
  return entry_ends;
}

}  // namespace

void MachineCodec::collect(Machine& machine) {
  if (machine.stacks_.choice == 0) return;
  if (machine.stop_ != Stop::Waiting && machine.stop_ != Stop::Exception &&
      machine.stop_ != Stop::Halted)
    machine.term_ = kNoCell;
  collect_garbage(machine.heap_, machine.stacks_, *machine.site_, machine.saved_registers_.data(),
                  &machine.term_);
}

void MachineCodec::save(Machine& machine, ImageWriter& out) {
  out.write_varint(machine.inferences());
  out.write_record(HeapInternals::cells(machine.heap_));
  out.write_cell(HeapInternals::wakeups(machine.heap_));
  if (!out.write_bool(machine.stacks_.choice != 0)) return;
  out.write_signed_varint(machine.fuel_);
  out.write_enum(machine.stop_);
  out.write_enum(machine.limit_);
  out.write_cell(machine.term_);
  out.write_varint(machine.cleanup_top_);
  if (out.write_bool(!machine.ball_.empty())) out.write_record(machine.ball_);
  transfer_trace(out, machine.trace_);
  machine.bags_.save(out);
  write_trail(out, HeapInternals::trail(machine.heap_));
  StackWriter(out, machine.stacks_).write(*machine.site_, machine.saved_registers_.data());
}

void MachineCodec::restore(Machine& machine, ImageReader& in) {
  constexpr std::int64_t kMaxFuel = 1 << 20;
  machine.inferences_at_empty_ = in.read_varint();
  Buffer<Cell>& cells = HeapInternals::cells(machine.heap_);
  const std::size_t size = in.read_count();
  cells.clear();
  machine.heap_.reserve(size);
  const DecodedRange heap_range = in.read_heap(cells, size);
  for (std::size_t root = 0; root < static_cast<std::size_t>(Root::End); ++root) {
    validate(heap_range.is_term_at(root), "the heap has too few roots");
  }
  const auto read_term = [&] {
    const Cell term = in.read_cell();
    validate(heap_range.is_valid_cell(term), "invalid offset");
    return term;
  };
  HeapInternals::wakeups(machine.heap_) = read_term();
  if (!in.read_bool()) return;
  machine.fuel_ = std::clamp(in.read_signed_varint(), -kMaxFuel, kMaxFuel);
  machine.inferences_at_empty_ += machine.fuel_;
  machine.stop_ = in.read_enum(Stop::Limit);
  machine.limit_ = in.read_enum(Limit::Cancelled);
  machine.term_ = read_term();
  machine.cleanup_top_ = in.read_varint();
  if (in.read_bool()) in.read_record(machine.ball_);
  transfer_trace(in, machine.trace_);
  machine.bags_.restore(in);
  const Bitmap entry_ends = read_trail(in, HeapInternals::trail(machine.heap_), heap_range);
  // Read into a temporary, since partly read stacks must never be traversed.
  Stacks stacks(machine.heap_.account());
  machine.site_ = &StackReader(in, stacks, machine.heap_, heap_range, entry_ends)
                       .read(machine.saved_registers_);
  machine.stacks_ = std::move(stacks);
  machine.set_newest_choice(machine.stacks_.choice);
  machine.live_bytes_ = size * kCellBytes;
  machine.collection_threshold_ += machine.live_bytes_;
}

void Bags::save(Encoder& out) const {
  out.write_varint(open_.size());
  for (std::size_t level = 0; level < open_.size(); ++level) {
    const std::size_t end = level + 1 < open_.size() ? open_[level + 1].start : cells_.size();
    out.write_varint(open_[level].choice);
    out.write_varint(end - open_[level].start);
    for (std::size_t index = open_[level].start; index < end;) {
      const Cell item = cells_[index++];
      out.write_cell(item);
      if (!is_pointer(item)) continue;
      out.write_cells({&cells_[index], index_of(item)});
      index += index_of(item);
    }
  }
}

void Bags::restore(Decoder& in) {
  in.read_list([&] {
    open(in.read_varint());
    const std::size_t end = cells_.size() + in.read_count();
    cells_.reserve(end);
    while (cells_.size() < end) {
      const Cell item = in.read_cell();
      cells_.push_back(item);
      if (is_pointer(item)) in.read_record_cells(cells_, index_of(item), 1);
    }
  });
}

}  // namespace resolvent
