// The results of writes, stored under their Idempotency-Key.
#pragma once

#include "server/store/store.hpp"
#include "server/theories/theory_write.hpp"

namespace resolvent::server {

// Immutable, so any thread may use it.
class IdempotencyKey {
 public:
  // Hashes all of `write`, if it has a key. Throws protocol::Error if the key is malformed.
  explicit IdempotencyKey(const TheoryWrite& write);

  // Empty if the write has no key; the other methods then do nothing.
  const std::string& get_text() const { return text_; }
  // Call in the transaction that commits the write.
  void insert_result(SqlConnection& sql, const WriteResult& result) const;
  // Blocks. Throws protocol::Error if the key was used for another request, or the store fails.
  std::optional<WriteResult> find_result(Store& store) const;

 private:
  std::string text_;
  std::string request_digest_;
};

// Deletes the keys that are past their retention. Blocks, and throws protocol::Error.
void sweep_idempotency_keys(Store& store);

}  // namespace resolvent::server
