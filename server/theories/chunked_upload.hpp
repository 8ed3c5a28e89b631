// Large log entries, stored as chunks so that no row and no transaction is large.
//
// An upload that no log entry references is listed in `theory_uploads` with an expiry time, after
// which sweep_uploads() deletes its chunks.
#pragma once

#include "server/store/store.hpp"

namespace resolvent::server {

// Used by one thread. `store` and `bytes` outlive it.
class ChunkedUpload {
 public:
  // Blocks while it writes the chunks, each in its own transaction; writes none if `bytes` fits in
  // one. Throws protocol::Error.
  ChunkedUpload(Store& store, std::string_view bytes);
  ChunkedUpload(const ChunkedUpload&) = delete;
  ChunkedUpload& operator=(const ChunkedUpload&) = delete;
  // Expires the upload unless it has been attached.
  ~ChunkedUpload();

  // For the log entry's columns `upload` and `body`. One of the two is empty.
  const std::string& get_id() const { return id_; }
  Blob get_inline_bytes() const { return {id_.empty() ? bytes_ : std::string_view()}; }
  // Call in the transaction that inserts the log entry. Throws StoreError if it has expired.
  void attach(SqlConnection& sql) const;

 private:
  explicit ChunkedUpload(Store& store) : store_(store) {}

  Store& store_;
  std::string_view bytes_;
  std::string id_;
};

// Call in the transaction that deletes the log entry.
void detach_upload(SqlConnection& sql, std::string_view id);
// These two block, and throw protocol::Error. The caller verifies the checksum of what is read.
std::string read_upload(Store& store, const std::string& id);
// Deletes the unreferenced uploads that expire before `time`.
void sweep_uploads(Store& store, WallClock::time_point time);

}  // namespace resolvent::server
