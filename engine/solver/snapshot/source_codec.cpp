#include "engine/solver/snapshot/source_codec.hpp"

#include "engine/library/loader/load_context.hpp"
#include "engine/term/decoder.hpp"
#include "engine/term/encoder.hpp"

namespace resolvent {
namespace {

using RowProducer = std::function<void(FactSink&)>;

enum class SinkCall : std::uint8_t { End, Declare, Add, MarkAsText, Refuse };

class RowRecorder final : public FactSink {
 public:
  explicit RowRecorder(Heap& heap) : heap_(heap), out_(heap.symbols()), heap_mark_(heap.mark()) {}

  std::string record_rows(const RowProducer& rows) {
    try {
      rows(*this);
      out_.write_enum(SinkCall::End);
    } catch (const Refusal& refusal) {
      out_.write_enum(SinkCall::Refuse);
      out_.write_enum(refusal.kind);
      out_.write_string(refusal.message);
      write_faults(out_, refusal.faults);
    }
    return out_.take_bytes();
  }

  Heap& heap() override { return heap_; }

  void declare(std::string_view name, std::size_t arity) override {
    out_.write_enum(SinkCall::Declare);
    out_.write_string(name);
    out_.write_varint(arity);
  }

  void add(std::span<const Cell> row) override {
    heap_.scratch().clear();
    append_record(heap_, row, heap_.scratch());
    out_.write_enum(SinkCall::Add);
    out_.write_varint(row.size());
    out_.write_record(heap_.scratch());
    heap_.undo(heap_mark_);
    heap_mark_ = heap_.mark();
  }

  void mark_as_text(Cell text) override {
    out_.write_enum(SinkCall::MarkAsText);
    const bool is_string = out_.write_bool(!is_atom(text));
    is_string ? out_.write_string(heap_.box_text(text)) : out_.write_cell(text);
  }

 private:
  Heap& heap_;
  Encoder out_;
  Heap::Mark heap_mark_;
};

struct RecordedRows {
  std::string bytes;

  void operator()(FactSink& sink) const {
    Heap& heap = sink.heap();
    Decoder in(bytes, heap.symbols());
    Buffer<Cell> record(heap.account());
    for (;;) {
      const SinkCall call = in.read_enum(SinkCall::Refuse);
      if (call == SinkCall::End) return;
      if (call == SinkCall::Refuse) {
        throw Refusal{in.read_enum(Refusal::Kind::Load), std::string(in.read_string()),
                      read_faults(in)};
      }
      if (call == SinkCall::MarkAsText) {
        sink.mark_as_text(in.read_bool() ? heap.make_string(in.read_utf8()) : in.read_atom());
        continue;
      }
      if (call == SinkCall::Declare) {
        const std::string_view name = in.read_string();
        sink.declare(name, in.read_varint());
        continue;
      }
      const std::size_t arity = in.read_varint();
      record.clear();
      in.read_record_cells(record, in.read_count(), arity);
      const std::size_t roots = load_record(heap, record);
      for (std::size_t i = 0; i < arity; ++i) record[i] = heap.deref(heap[roots + i]);
      sink.add({record.data(), arity});
    }
  }
};

void write_fact_rows(Encoder& out, RowProducer& rows, Heap& heap) {
  if (!out.write_bool(rows != nullptr)) return;
  if (rows.target<RecordedRows>() == nullptr)
    rows = RecordedRows{RowRecorder(heap).record_rows(rows)};
  out.write_string(rows.target<RecordedRows>()->bytes);
}

RowProducer read_fact_rows(Decoder& in) {
  if (!in.read_bool()) return nullptr;
  return RecordedRows{std::string(in.read_string())};
}

void transfer_source_texts(auto& codec, auto& source) {
  const auto transfer_named_text = [&](auto& named_text) {
    codec.transfer_string(named_text.first);
    codec.transfer_string(named_text.second);
  };
  codec.transfer_list(source.flags, transfer_named_text);
  codec.transfer_list(source.files, transfer_named_text);
  codec.transfer_string(source.theory);
}

}  // namespace

void write_load_source(Encoder& out, Source& source, bool includes_texts, Heap& heap) {
  if (out.write_bool(includes_texts)) transfer_source_texts(out, source);
  write_fact_rows(out, source.retractions, heap);
  write_fact_rows(out, source.facts, heap);
}

Source read_load_source(Decoder& in) {
  Source source;
  if (in.read_bool()) transfer_source_texts(in, source);
  source.retractions = read_fact_rows(in);
  source.facts = read_fact_rows(in);
  return source;
}

}  // namespace resolvent
