#include "server/cursors/original_request.hpp"

namespace resolvent::server {
namespace {

// Returns the first long JSON string with its quotes, or else the empty view at the end of `json`.
std::string_view find_long_string(std::string_view json) {
  constexpr std::size_t kLongStringBytes = 4096;
  for (std::size_t offset = 0; (offset = json.find('"', offset)) != std::string_view::npos;) {
    const std::size_t start = offset++;
    while (offset < json.size() && json[offset] != '"') offset += json[offset] == '\\' ? 2 : 1;
    if (++offset - start > kLongStringBytes) return json.substr(start, offset - start);
  }
  return json.substr(json.size());
}

}  // namespace

OriginalRequest::OriginalRequest(std::string text, MemoryAccount& budget)
    : charge_(budget), text_(std::move(text)) {
  charge_.set(text_.size());
}

// Each long string is a blob of its own, so that requests with different goals share their theory.
const EncodedRecord& OriginalRequest::encode(const RecordHandle& handle) {
  if (!encoded_.body.empty()) return encoded_;
  RecordWriter writer(handle);
  for (std::string_view remaining = text_; !remaining.empty();) {
    const std::string_view string = find_long_string(remaining);
    const std::string_view prefix(remaining.data(), string.data());
    for (const std::string_view segment : {prefix, string}) {
      if (!segment.empty()) writer.write_blob(segment);
    }
    remaining.remove_prefix(prefix.size() + string.size());
  }
  writer.write_blob({});
  encoded_ = std::move(writer).finish();
  std::string().swap(text_);
  return encoded_;
}

void OriginalRequest::on_saved() {
  for (Part& part : encoded_.parts) part.bytes.reset();
  charge_.set(0);
}

std::string OriginalRequest::decode(const Record& record) const {
  RecordReader reader(encoded_.body, record);
  std::string text;
  for (std::string segment; !(segment = reader.read_blob()).empty();) text += segment;
  return text;
}

}  // namespace resolvent::server
