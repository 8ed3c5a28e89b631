// Program and session snapshots store these enumerators by value, so the values must never change.
// Append a new enumerator to its enum, and to its list here.
#include "engine/database/channels.hpp"
#include "engine/database/predicate.hpp"

namespace resolvent {
namespace {

template <typename... Enumerators>
constexpr bool count_from_zero(Enumerators... enumerators) {
  int next = 0;
  return ((static_cast<int>(enumerators) == next++) && ...);
}

static_assert(count_from_zero(AttributeStyle::Ignore, AttributeStyle::Dots, AttributeStyle::Write,
                              AttributeStyle::Portray));
static_assert(count_from_zero(Buffering::Full, Buffering::Line, Buffering::None));
static_assert(count_from_zero(DoubleQuotes::Codes, DoubleQuotes::Chars, DoubleQuotes::Atom,
                              DoubleQuotes::String));
static_assert(count_from_zero(EofAction::EofCode, EofAction::Error, EofAction::Reset));
static_assert(count_from_zero(NewlineMode::Posix, NewlineMode::Dos, NewlineMode::Detect));
static_assert(count_from_zero(OccursCheck::Off, OccursCheck::Fail, OccursCheck::Error));
static_assert(count_from_zero(OperatorType::Fx, OperatorType::Fy, OperatorType::Xfx,
                              OperatorType::Xfy, OperatorType::Yfx, OperatorType::Xf,
                              OperatorType::Yf));
static_assert(count_from_zero(Protection::User, Protection::Library, Protection::System,
                              Protection::Iso, Protection::Internal));
static_assert(count_from_zero(RandomState::Origin::None, RandomState::Origin::Entropy,
                              RandomState::Origin::Seed));
static_assert(count_from_zero(RepresentationErrors::Error, RepresentationErrors::Prolog,
                              RepresentationErrors::Unicode, RepresentationErrors::Xml));
static_assert(count_from_zero(Store::Persistent, Store::Global, Store::Counter, Store::Flag,
                              Store::Loaded, Store::Modes, Store::TextNames));
static_assert(count_from_zero(StreamMode::Read, StreamMode::Write, StreamMode::Append,
                              StreamMode::Update));
static_assert(count_from_zero(TextEncoding::Utf8, TextEncoding::Octet, TextEncoding::Ascii,
                              TextEncoding::Latin1, TextEncoding::Utf16Be, TextEncoding::Utf16Le,
                              TextEncoding::Utf32Le));
static_assert(count_from_zero(Unknown::Error, Unknown::Fail, Unknown::Warning));

}  // namespace
}  // namespace resolvent
