#include "server/theories/idempotency.hpp"

#include "engine/term/byte_stream.hpp"
#include "protocol/error.hpp"
#include "server/store/digest.hpp"
#include "server/theories/theory_tables.hpp"

namespace resolvent::server {

IdempotencyKey::IdempotencyKey(const TheoryWrite& write) {
  constexpr std::size_t kMaxKeyLength = 255;
  if (!write.idempotency_key) return;
  text_ = *write.idempotency_key;
  if (text_.empty() || text_.size() > kMaxKeyLength ||
      !std::ranges::all_of(text_, [](char byte) { return byte >= ' ' && byte <= '~'; })) {
    throw protocol::Error{protocol::ErrorCode::BadRequest, "Idempotency-Key must be 1 to " +
                                                               std::to_string(kMaxKeyLength) +
                                                               " printable ASCII characters"};
  }
  ByteWriter request;
  request.write_enum(write.kind);
  request.write_string(write.name);
  request.write_bool(write.is_text);
  request.write_bool(write.replace_facts);
  for (const auto& header : {write.precondition.if_match, write.precondition.if_none_match}) {
    request.write_bool(header.has_value());
    request.write_string(header.value_or(""));
  }
  request.write_string(digest(write.body));
  request_digest_ = digest(request.get_bytes());
}

// The body is empty for a DELETE, because a full store refuses only non-empty blobs.
void IdempotencyKey::insert_result(SqlConnection& sql, const WriteResult& result) const {
  if (text_.empty()) return;
  ByteWriter body;
  if (!result.warnings.empty() || !result.output.empty()) {
    body.write_list(result.warnings,
                    [&](const std::string& warning) { body.write_string(warning); });
    body.write_string(result.output);
  }
  sql.run("INSERT INTO idempotency_keys VALUES ($1, $2, $3, $4, $5, $6, $7)",
          {text_, request_digest_, to_ms(WallClock::now()), to_sql(result.version),
           to_sql(result.added_count), to_sql(result.removed_count), Blob{body.get_bytes()}});
}

std::optional<WriteResult> IdempotencyKey::find_result(Store& store) const {
  if (text_.empty()) return std::nullopt;
  std::string stored_digest;
  std::string body;
  WriteResult result;
  run_transaction(store, [&](SqlConnection& sql) {
    sql.run("SELECT request, body, version, added, removed FROM idempotency_keys WHERE name = $1",
            {text_}, [&](const SqlRow& row) {
              stored_digest = row.bytes(0);
              body = row.bytes(1);
              result.version = row.integer(2);
              result.added_count = row.integer(3);
              result.removed_count = row.integer(4);
            });
  });
  if (stored_digest.empty()) return std::nullopt;
  if (stored_digest != request_digest_) {
    throw protocol::Error{protocol::ErrorCode::Conflict,
                          "Idempotency-Key " + protocol::in_quotes(text_) +
                              " was already used for a different request"};
  }
  if (body.empty()) return result;
  ByteReader reader(body);
  reader.read_list([&] { result.warnings.emplace_back(reader.read_string()); });
  result.output = reader.read_string();
  return result;
}

void sweep_idempotency_keys(Store& store) {
  // A key is retained for kMaxRetention, or for kMinRetention once kMaxKeyCount keys are newer.
  constexpr std::chrono::hours kMaxRetention{24};
  constexpr std::chrono::minutes kMinRetention{10};
  constexpr std::int64_t kMaxKeyCount = 100'000;
  constexpr std::size_t kKeysPerDelete = 5000;
  const WallClock::time_point now = WallClock::now();
  std::int64_t cutoff_ms = 0;
  run_transaction(store, [&](SqlConnection& sql) {
    cutoff_ms = sql.integer(
        "SELECT created_ms FROM idempotency_keys ORDER BY created_ms DESC LIMIT 1 OFFSET $1",
        {kMaxKeyCount});
  });
  cutoff_ms = std::clamp(cutoff_ms, to_ms(now - kMaxRetention), to_ms(now - kMinRetention));
  for (std::size_t deleted_count = kKeysPerDelete; deleted_count == kKeysPerDelete;) {
    run_transaction(store, [&](SqlConnection& sql) {
      deleted_count = sql.run(
          "DELETE FROM idempotency_keys WHERE name IN "
          "(SELECT name FROM idempotency_keys WHERE created_ms < $1 LIMIT $2)",
          {cutoff_ms, to_sql(kKeysPerDelete)});
    });
  }
}

}  // namespace resolvent::server
