#include "server/theories/chunked_upload.hpp"

#include "server/theories/theory_tables.hpp"
#include "server/util/secure_random.hpp"

namespace resolvent::server {
namespace {

// At 64 KiB/s, one chunk takes about half of PostgreSQL's 15 s transaction timeout.
constexpr std::size_t kUploadChunkBytes = std::size_t{512} << 10;
// Counted from an upload's latest chunk.
constexpr std::chrono::minutes kUploadLifetime{10};
constexpr std::int64_t kChunksPerDelete = 32;

}  // namespace

// Delegates, so that the destructor runs if a chunk cannot be written.
ChunkedUpload::ChunkedUpload(Store& store, std::string_view bytes) : ChunkedUpload(store) {
  bytes_ = bytes;
  if (bytes.size() <= kUploadChunkBytes) return;
  id_ = new_secret();
  for (std::size_t number = 0; number * kUploadChunkBytes < bytes.size(); ++number) {
    run_transaction(store, [&](SqlConnection& sql) {
      const std::size_t renewed_count =
          sql.run(number == 0 ? "INSERT INTO theory_uploads VALUES ($1, $2) "
                                "ON CONFLICT (upload) DO UPDATE SET expiry_ms = excluded.expiry_ms"
                              : "UPDATE theory_uploads SET expiry_ms = $2 "
                                "WHERE upload = $1 AND expiry_ms <> 0",
                  {id_, to_ms(WallClock::now() + kUploadLifetime)});
      if (renewed_count == 0) throw StoreError("the upload of a theory expired");
      sql.run(
          "INSERT INTO theory_chunks VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
          {id_, to_sql(number), Blob{bytes.substr(number * kUploadChunkBytes, kUploadChunkBytes)}});
    });
  }
}

ChunkedUpload::~ChunkedUpload() {
  if (id_.empty()) return;
  store_.submit([id = std::move(id_)](SqlConnection& sql) {
    sql.run("UPDATE theory_uploads SET expiry_ms = 0 WHERE upload = $1", {id});
  });
}

void ChunkedUpload::attach(SqlConnection& sql) const {
  if (!id_.empty() &&
      sql.run("DELETE FROM theory_uploads WHERE upload = $1 AND expiry_ms <> 0", {id_}) == 0) {
    throw StoreError("the upload of a theory expired");
  }
}

void detach_upload(SqlConnection& sql, std::string_view id) {
  sql.run("INSERT INTO theory_uploads VALUES ($1, 0) ON CONFLICT DO NOTHING", {id});
}

std::string read_upload(Store& store, const std::string& id) {
  std::int64_t chunk_count = 0;
  run_transaction(store, [&](SqlConnection& sql) {
    chunk_count = sql.integer("SELECT count(*) FROM theory_chunks WHERE upload = $1", {id});
  });
  std::string bytes;
  bytes.reserve(chunk_count * kUploadChunkBytes);
  for (std::int64_t number = 0; number < chunk_count; ++number) {
    run_transaction(store, [&, offset = bytes.size()](SqlConnection& sql) {
      bytes.resize(offset);
      sql.run("SELECT body FROM theory_chunks WHERE upload = $1 AND number = $2", {id, number},
              [&](const SqlRow& row) { bytes += row.bytes(0); });
    });
  }
  return bytes;
}

// An expiry of 0 marks an upload that is being deleted, and can no longer be attached.
void sweep_uploads(Store& store, WallClock::time_point time) {
  for (std::string id = "?"; !id.empty();) {
    run_transaction(store, [&](SqlConnection& sql) {
      id.clear();
      sql.run("SELECT upload FROM theory_uploads WHERE expiry_ms < $1 LIMIT 1", {to_ms(time)},
              [&](const SqlRow& row) { id = row.bytes(0); });
      if (id.empty() ||
          sql.run("UPDATE theory_uploads SET expiry_ms = 0 WHERE upload = $1", {id}) == 0) {
        return;
      }
      const std::size_t deleted_count = sql.run(
          "DELETE FROM theory_chunks WHERE upload = $1 AND number IN "
          "(SELECT number FROM theory_chunks WHERE upload = $1 LIMIT $2)",
          {id, kChunksPerDelete});
      if (deleted_count == 0) sql.run("DELETE FROM theory_uploads WHERE upload = $1", {id});
    });
  }
}

}  // namespace resolvent::server
