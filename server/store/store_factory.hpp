// Opens the store that the options select.
#pragma once

#include "server/options.hpp"
#include "server/store/store.hpp"

namespace resolvent::server {

// `memory_bytes` limits an in-memory store. Throws std::runtime_error with the store's name in the
// message.
std::unique_ptr<Store> open_store(const Options& options, std::size_t memory_bytes, const Log& log);

}  // namespace resolvent::server
