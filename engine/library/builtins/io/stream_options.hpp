// Option parsing for open/4 and set_stream/2, and the value names that stream_property/2 reports.
#pragma once

#include "engine/library/builtins/io/streams.hpp"

namespace resolvent {

// Each lists an enumeration's names, in the order of its values.
inline constexpr auto kEofActionNames =
    std::to_array<std::string_view>({"eof_code", "error", "reset"});
inline constexpr auto kNewlineNames = std::to_array<std::string_view>({"posix", "dos", "detect"});
inline constexpr auto kBufferingNames = std::to_array<std::string_view>({"full", "line", "false"});
inline constexpr auto kRepresentationErrorNames =
    std::to_array<std::string_view>({"error", "prolog", "unicode", "xml"});

struct OpenOptions {
  StreamSettings settings;
  Cell alias = kNoCell;
  // nullopt unless the option bom/1 was specified.
  std::optional<bool> bom;
};

// These throw PrologError.
OpenOptions read_open_options(const Request& request, StreamMode mode, Cell options);
// Implements set_stream/2.
Outcome set_stream_property(Request& request);

}  // namespace resolvent
