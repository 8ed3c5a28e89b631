// The schema of stored theories, and blocking transactions on it. docs/store.md has the columns.
#pragma once

#include "server/store/store.hpp"

namespace resolvent::server {

// All of these block, are thread-safe, and must not be called on the store's thread.

// Throws protocol::Error (`overloaded`) if the store fails, so `work` must be harmless if it was
// committed nevertheless.
void run_transaction(Store& store, const Store::Work& work);
// Returns the failure instead.
Store::Failure try_transaction(Store& store, const Store::Work& work);
void migrate_theory_tables(Store& store);

inline std::int64_t to_sql(auto value) { return static_cast<std::int64_t>(value); }

}  // namespace resolvent::server
