#include "engine/solver/snapshot/program_codec.hpp"

#include <ranges>

#include "engine/database/text_names.hpp"
#include "engine/solver/snapshot.hpp"
#include "engine/solver/snapshot/envelope.hpp"
#include "engine/solver/snapshot/layer_codec.hpp"
#include "engine/term/decoder.hpp"
#include "engine/term/encoder.hpp"

namespace resolvent {
namespace {

// Assigns the layer's id if it has none. Its parent must have one.
std::string encode_program(const Layer& layer) {
  Encoder out(layer.symbols());
  write_header(out, kProgramMagic);
  out.write_fixed64(layer.parent() ? layer.parent()->name().load() : 0);
  if (out.write_bool(layer.parent() != nullptr)) {
    LayerWriter(layer).write(out);
    out.end_sections();
    if (layer.name() == 0) layer.name() = checksum(out.get_bytes()) | 1;
    out.write_fixed64(layer.name());
  }
  return finish_snapshot(out);
}

// The built-in program's id is zero in every release. Any other program's is the hash of its first
// snapshot, and later formats keep it.
std::uint64_t get_program_id(const Layer& program) {
  std::vector<const Layer*> layers_without_id;
  for (const Layer* layer = &program; layer->parent() && layer->name() == 0;
       layer = layer->parent().get()) {
    layers_without_id.push_back(layer);
  }
  for (const Layer* layer : std::views::reverse(layers_without_id)) encode_program(*layer);
  return program.name();
}

}  // namespace

void write_program_id(ByteWriter& out, const Layer& program) {
  out.write_fixed64(get_program_id(program));
}

void expect_program_id(ByteReader& in, const Layer& program) {
  if (in.read_fixed64() != get_program_id(program)) throw_mismatched("belongs to another program");
}

std::string save_program(const Program& program) {
  const Layer& layer = *program.layer();
  if (layer.parent()) get_program_id(*layer.parent());
  return encode_program(layer);
}

Program restore_program(std::string_view bytes, const Program& parent, MemoryAccount* budget,
                        const Externals& externals) {
  auto layer = std::make_shared<Layer>(parent.layer(), budget);
  Decoder in(open_snapshot(bytes, kProgramMagic), layer->symbols());
  read_format_version(in);
  expect_program_id(in, *parent.layer());
  if (!in.read_bool()) return parent;
  LayerReader(*layer, externals.libraries).read(in);
  validate(!layer->is_in_transaction(), "a program has an open transaction");
  in.end_sections();
  layer->name() = in.read_fixed64();
  in.expect_end();
  if (in.get_version() == 1) infer_text_names(*layer);
  layer->freeze();
  return Program(std::move(layer));
}

}  // namespace resolvent
