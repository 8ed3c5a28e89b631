#include "engine/native/tier.hpp"

#include <mutex>

#include "engine/database/predicate.hpp"
#include "engine/native/translator.hpp"

namespace resolvent {
namespace {

// The last translation of a predicate assumes nothing about its numbers, so it is never withdrawn.
constexpr std::size_t kMaxTranslations = 4;

class Tier : public NativeTier {
 public:
  using NativeTier::NativeTier;

  void translate(const Code& code, const Predicate& predicate,
                 const MachineLayout& layout) override {
    const std::lock_guard lock(mutex_);
    if (code.is_native || predicate.code() != &code || !ensure_stubs(layout)) return;
    MacroAssembler assembler(layout);
    const bool speculate = code.translations.size() + 1 < kMaxTranslations;
    const std::vector<EntryPoint> entries =
        translate_code(assembler, *stubs_, code, predicate.start(), speculate);
    const std::size_t bytes = assembler.finish();
    if (bytes > code.charge.account().available()) return;
    std::shared_ptr<void> memory = assembler.load(memory_);
    if (!memory) return;
    code.charge.add(bytes);
    code.translations.push_back(std::move(memory));
    for (const auto& [site, label, is_retry] : entries) {
      (is_retry ? site->native_retry : site->native)
          .store(assembler.get_address(label), std::memory_order_release);
    }
    code.is_native = true;
  }

  void withdraw(const Code& code, const Predicate& predicate) override {
    if (!code.is_native) return;
    const std::lock_guard lock(mutex_);
    if (code.translations.size() >= kMaxTranslations) return;
    const auto reset_site = [](const Site& site) {
      site.native = site.native_retry = nullptr;
      site.heat = 0;
    };
    std::ranges::for_each(code.sites, reset_site);
    if (predicate.code() == &code) reset_site(predicate.start());
    code.is_native = false;
  }

  Location run(Machine& machine, const Site& site) const override {
    const void* native = site.native.load(std::memory_order_acquire);
    return native != nullptr ? stubs_->enter(machine, native) : Location{&site};
  }

 private:
  bool ensure_stubs(const MachineLayout& layout) {
    if (!std::exchange(tried_stubs_, true)) stubs_ = make_stubs(layout, memory_);
    return stubs_.has_value();
  }

  // Guards `stubs_` until it is set, `tried_stubs_`, and each Code's `translations`. Sites are
  // published after `stubs_`, so run() needs no lock.
  std::mutex mutex_;
  std::shared_ptr<CodeMemory> memory_ = std::make_shared<CodeMemory>();
  std::optional<Stubs> stubs_;
  bool tried_stubs_ = false;
};

}  // namespace

std::shared_ptr<NativeTier> make_native_tier(std::uint16_t threshold) {
  if (asmjit::Environment::host().arch() != asmjit::Arch::kX64) return nullptr;
  return std::make_shared<Tier>(threshold);
}

}  // namespace resolvent
