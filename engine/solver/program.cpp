#include "engine/solver/program.hpp"

#include "engine/database/layer.hpp"
#include "engine/library/loader/built_in_image.hpp"
#include "engine/native/tier.hpp"

namespace resolvent {
namespace {

std::shared_ptr<Layer> make_empty_built_in_layer(Native native) {
  // Interpreting this many calls costs about as much as translating a predicate.
  constexpr std::uint16_t kHotCallCount = 2000;
  auto layer = std::make_shared<Layer>(nullptr);
  if (native != Native::Off)
    layer->set_native_tier(make_native_tier(native == Native::Auto ? kHotCallCount : 1));
  return layer;
}

}  // namespace

Program Program::built_in(Native native) {
  std::shared_ptr<Layer> layer = make_empty_built_in_layer(native);
  open_image(built_in_image(), *layer)->supply_all();
  layer->freeze();
  return Program(std::move(layer));
}

Program Program::built_in_for_one_thread(Native native) {
  std::shared_ptr<Layer> layer = make_empty_built_in_layer(native);
  layer->set_supplier(open_image(built_in_image(), *layer));
  layer->freeze();
  return Program(std::move(layer));
}

std::size_t Program::bytes() const { return sizeof(Layer) + layer_->account().used(); }

}  // namespace resolvent
