#include "engine/machine/code_reference_codec.hpp"

#include "engine/compiler/code.hpp"
#include "engine/database/linkage.hpp"
#include "engine/machine/primitive.hpp"
#include "engine/machine/stacks.hpp"

namespace resolvent {
namespace {

constexpr std::array kFixedSites{&kFailSite,     &kExceptionSite, &kDisabledSite,
                                 &kSolutionSite, &kExhaustedSite, &kResumeSite};

enum class SiteTag : std::uint8_t { Fixed, Entry, TabledStart, Retry, Primitive, Compiled };

void write_version(Encoder& out, TableVersion version) {
  out.write_varint(version.rows);
  out.write_varint(version.erasures);
}

TableVersion read_version(Decoder& in, const ClauseTable& table) {
  return {static_cast<Row>(in.read_varint(table.version().rows)),
          static_cast<std::uint32_t>(in.read_varint(table.version().erasures))};
}

}  // namespace

bool ImageWriter::write_back_reference(const void* address, IndexByAddress& written) {
  const auto [entry, is_new] = written.try_emplace(address, written.size());
  write_varint(is_new ? 0 : entry->second + 1);
  return !is_new;
}

template <typename Item, typename ReadNew>
Item ImageReader::read_cached(std::vector<Item>& cache, ReadNew read_new) {
  const std::size_t reference = read_varint(cache.size());
  return reference != 0 ? cache[reference - 1] : cache.emplace_back(read_new());
}

// The depth of its layer, and its functor.
void ImageWriter::write_predicate(const Predicate& predicate) {
  write_varint(layer_.get_ancestor_depth(predicate.layer()));
  write_cell(predicate.functor());
}

const Predicate& ImageReader::read_predicate() {
  const Layer* layer = layer_.get_ancestor(read_varint());
  const Predicate* found = layer != nullptr ? layer->find_here(read_functor()) : nullptr;
  validate(found != nullptr, "a predicate is missing");
  return *found;
}

// A frozen layer's predicates are never redefined.
void ImageWriter::write_generation(const Predicate& predicate) {
  if (&predicate.layer() != &layer_) return;
  write_varint(predicate.get_generation());
  dependencies_.definitions.push_back({&predicate, predicate.get_generation()});
}

void ImageReader::read_generation(const Predicate& predicate) {
  if (&predicate.layer() != &layer_) return;
  if (read_varint() != predicate.get_generation()) {
    throw_mismatched("uses an earlier definition of " +
                     std::string(get_symbols().text(predicate.functor())) + "/" +
                     std::to_string(predicate.arity()));
  }
  dependencies_.definitions.push_back({&predicate, predicate.get_generation()});
}

void ImageWriter::write_site(const Site& site) {
  if (write_back_reference(&site, sites_)) return;
  if (site.kind == SiteKind::Fixed) {
    write_enum(SiteTag::Fixed);
    write_varint(std::ranges::find(kFixedSites, &site) - kFixedSites.begin());
  } else if (site.code != nullptr) {
    write_enum(SiteTag::Compiled);
    write_code(*site.code, *site.predicate);
    write_varint(site.index);
  } else if (site.kind == SiteKind::Entry || &site == &site.predicate->retry()) {
    const SiteTag start = &site == &site.predicate->entry() ? SiteTag::Entry : SiteTag::TabledStart;
    write_enum(site.kind == SiteKind::Entry ? start : SiteTag::Retry);
    write_predicate(*site.predicate);
  } else {
    write_enum(SiteTag::Primitive);
    write_primitive(static_cast<const PrimitiveSite&>(site));
  }
}

const Site& ImageReader::read_site(Heap& heap) {
  return *read_cached(sites_, [&] { return read_new_site(heap); });
}

const Site* ImageReader::read_new_site(Heap& heap) {
  switch (read_enum(SiteTag::Compiled)) {
    case SiteTag::Fixed: return kFixedSites.at(read_varint(kFixedSites.size() - 1));
    case SiteTag::Entry: return &read_predicate().entry();
    case SiteTag::TabledStart: return &read_predicate().tabled_start();
    case SiteTag::Retry: return &read_predicate().retry();
    case SiteTag::Primitive: return &read_primitive();
    default: break;
  }
  const Code* code = read_cached(codes_, [&] { return read_new_code(heap); });
  const std::size_t index = read_varint();
  validate(index < code->sites.size(), "a call site is missing");
  return &code->sites[index];
}

void ImageWriter::write_primitive(const PrimitiveSite& site) {
  write_predicate(*site.predicate);
  if (write_bool(&site != site.predicate->primitive_site())) {
    // The library that defines it can be unloaded without a change to the predicate.
    if (!write_bool(site.traits.provided)) dependencies_.requires_same_state = true;
  } else {
    write_generation(*site.predicate);
  }
  write_varint(site.arguments);
  write_bool(site.traits.lazy);
}

const PrimitiveSite& ImageReader::read_primitive() {
  const Predicate& owner = read_predicate();
  const PrimitiveSite* site = owner.primitive_site();
  if (read_bool()) {
    const std::shared_ptr<const Primitive> primitive =
        make_primitive_(owner.functor(), read_bool());
    site = &layer_.get_code_cache().add_primitive_site(owner, primitive, primitive->traits());
  } else {
    read_generation(owner);
  }
  validate(site != nullptr, "a primitive is missing");
  if (read_varint() != site->arguments || read_bool() != site->traits.lazy) {
    throw_mismatched("requires another definition of the primitive " +
                     std::string(get_symbols().text(owner.functor())));
  }
  return *site;
}

void ImageWriter::write_table(const ClauseTable& table) {
  if (write_back_reference(&table, tables_)) return;
  write_predicate(table.owner());
  if (write_bool(&table == table.owner().clauses())) return write_generation(table.owner());
  if (write_bool(table.base() != nullptr)) write_predicate(table.base()->owner());
  table.save(*this);
}

std::shared_ptr<const ClauseTable> ImageReader::read_table() {
  return read_cached(tables_, [this] { return read_new_table(); });
}

std::shared_ptr<const ClauseTable> ImageReader::read_new_table() {
  const Predicate& owner = read_predicate();
  if (read_bool()) {
    read_generation(owner);
    validate(owner.clauses() != nullptr, "a clause table is missing");
    return owner.shared_clauses();
  }
  std::shared_ptr<const ClauseTable> base;
  if (read_bool()) {
    const Predicate& lower = read_predicate();
    base = lower.shared_clauses();
    validate(base && lower.functor() == owner.functor() && &lower.layer() != &layer_,
             "a table's base is missing");
  }
  auto table = ClauseTable::restored(*this, owner, std::move(base), layer_.account());
  layer_.get_code_cache().retire_table(table);
  return table;
}

// Compiling a frozen layer's predicate always gives the same code. A session's predicate may have
// been compiled from fewer clauses, or linked to definitions that have changed since.
void ImageWriter::write_code(const Code& code, const Predicate& owner) {
  if (write_back_reference(&code, codes_)) return;
  write_predicate(owner);
  if (&owner.layer() == &layer_) {
    const Linkage linkage = CodeCache::get_changeable_linkage(code);
    write_bool(&code == owner.code());
    write_table(*static_cast<const ClauseTable*>(code.origin.get()));
    write_version(*this, linkage.version);
    write_bool(linkage.optimise_last_calls);
    write_list(linkage.links, [this](const Link& link) {
      write_cell(link.functor);
      write_enum(link.scope);
      if (write_bool(link.predicate != nullptr)) write_predicate(*link.predicate);
      if (write_bool(link.primitive != nullptr)) write_primitive(*link.primitive);
      write_bool(link.expanded);
    });
    write_list(linkage.functions, [this](const FunctionLink& link) {
      write_cell(link.functor);
      write_bool(link.is_bound);
    });
  }
  write_varint(code.words.size());
}

const Code* ImageReader::read_new_code(Heap& heap) {
  const Predicate& owner = read_predicate();
  const bool is_in_session = &owner.layer() == &layer_;
  if (!is_in_session && owner.start().resume == &kStub<Op::Prepare>)
    CodeCache::prepare(owner, heap);
  const Code* code = is_in_session ? read_session_code(owner, heap) : owner.code();
  validate(code != nullptr && read_varint() == code->words.size(),
           "recompiled code differs from the saved code");
  return code;
}

const Code* ImageReader::read_session_code(const Predicate& owner, Heap& heap) {
  const bool was_current = read_bool();
  std::shared_ptr<const ClauseTable> clauses = read_table();
  validate(clauses->arity() == owner.arity(), "code has clauses of another arity");
  Linkage linkage{read_version(*this, *clauses), read_bool()};
  read_list([&] {
    const Link link{read_functor(), read_enum(Scope::Internal),
                    read_bool() ? &read_predicate() : nullptr,
                    read_bool() ? &read_primitive() : nullptr, read_bool()};
    const Predicate* expansion = layer_.find(link.functor, Scope::Internal);
    validate((link.predicate == nullptr || link.predicate->functor() == link.functor) &&
                 (!link.expanded || (expansion != nullptr && expansion->properties().expanded)),
             "a call is linked to another predicate");
    linkage.links.push_back(link);
  });
  read_list([&] { linkage.functions.push_back({read_functor(), read_bool()}); });
  return layer_.get_code_cache().restore_code(owner, std::move(clauses), linkage, was_current,
                                              heap);
}

}  // namespace resolvent
