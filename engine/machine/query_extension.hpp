// State that a library keeps for one query, outside the machine's heap.
#pragma once

#include <array>
#include <functional>
#include <memory>

#include "engine/term/heap.hpp"

namespace resolvent {

class Host;
class ImageReader;
class ImageWriter;

// The query owns it, and only the thread that runs the query, or its leftmost branch, uses it. A
// subclass has `static constexpr ExtensionSlot kSlot` and a constructor from `const Host&`.
class QueryExtension {
 public:
  QueryExtension() = default;
  QueryExtension(const QueryExtension&) = delete;
  QueryExtension& operator=(const QueryExtension&) = delete;
  virtual ~QueryExtension() = default;

  // Visits every cell that may name an atom, and the address of every clause table and Code in use.
  virtual void trace_roots(const std::function<void(Cell)>& visit_symbol,
                           const std::function<void(const void*)>& visit_address) const = 0;
  // `heap` is the query's. restore() requires a new extension.
  virtual void save(ImageWriter& out, Heap& heap) = 0;
  virtual void restore(ImageReader& in, Heap& heap) = 0;
};

enum class ExtensionSlot : std::uint8_t { Loader, Tabling, End };

// One query's extensions. Each is created at its first use.
class QueryExtensions {
 public:
  // `host` outlives this.
  explicit QueryExtensions(const Host& host) : host_(host) {}

  // Null unless it has been created.
  template <typename Extension>
  Extension* find() const {
    return static_cast<Extension*>(std::get<std::to_underlying(Extension::kSlot)>(slots_).get());
  }

  template <typename Extension>
  Extension& get_or_create() {
    std::unique_ptr<QueryExtension>& slot = std::get<std::to_underlying(Extension::kSlot)>(slots_);
    if (!slot) [[unlikely]] {
      slot = std::make_unique<Extension>(host_);
    }
    return static_cast<Extension&>(*slot);
  }

  void trace_roots(const std::function<void(Cell)>& visit_symbol,
                   const std::function<void(const void*)>& visit_address) const {
    for (const auto& extension : slots_) {
      if (extension) extension->trace_roots(visit_symbol, visit_address);
    }
  }

 private:
  const Host& host_;
  std::array<std::unique_ptr<QueryExtension>, std::to_underlying(ExtensionSlot::End)> slots_;
};

}  // namespace resolvent
