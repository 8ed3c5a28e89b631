// A SessionBackend that runs on a server, over a WebSocket session.
#pragma once

#include "clients/cli/backend/session_backend.hpp"

namespace resolvent::cli {

// Appends the request fields "theory" and "files", and "memory_mb" if it is set in `options`.
void append_source_bundle(std::string& out, const SourceBundle& bundle,
                          const ProgramOptions& options);

// The server needs all input before the program starts, so `input` is read only if `input_mode` is
// AllLines, it is not a terminal, and the first bundle has `needs_input` set.
std::unique_ptr<SessionBackend> create_remote_backend(const ProgramOptions& options,
                                                      Printer& printer, StandardInput& input,
                                                      InputMode input_mode);

}  // namespace resolvent::cli
