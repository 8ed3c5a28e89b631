// The request that opened a REST cursor, from which another engine can run its query again.
#pragma once

#include "server/persistence/record_codec.hpp"

namespace resolvent::server {

// Not thread-safe.
class OriginalRequest {
 public:
  // Throws LimitReached.
  OriginalRequest(std::string text, MemoryAccount& budget);
  OriginalRequest(EncodedRecord encoded, MemoryAccount& budget)
      : charge_(budget), encoded_(std::move(encoded)) {}

  const EncodedRecord& encode(const RecordHandle& handle);
  // Frees the bytes that the store now has.
  void on_saved();
  // Returns the request's text. Throws BadSnapshot.
  std::string decode(const Record& record) const;

 private:
  Charge charge_;
  // Empty once `encoded_` has been made.
  std::string text_;
  EncodedRecord encoded_;
};

}  // namespace resolvent::server
