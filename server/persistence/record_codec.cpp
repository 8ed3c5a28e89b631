#include "server/persistence/record_codec.hpp"

#include "server/store/digest.hpp"

namespace resolvent::server {
namespace {

constexpr std::size_t kMaxInlineBlobBytes = 4096;
constexpr std::size_t kMaxPartBytes = std::size_t{1} << 20;

std::string join_name(std::string_view key, std::string_view name) {
  return std::string(key).append("/").append(name);
}

}  // namespace

const std::string& get_part_bytes(const Part& part) {
  validate(part.bytes != nullptr, "a part is missing");
  return *part.bytes;
}

void RecordWriter::write_blob(std::string_view bytes) {
  if (bytes.size() <= kMaxInlineBlobBytes) {
    write_varint(0);
    return write_string(bytes);
  }
  write_varint((bytes.size() + kMaxPartBytes - 1) / kMaxPartBytes);
  for (std::size_t offset = 0; offset < bytes.size(); offset += kMaxPartBytes) {
    const std::string_view segment = bytes.substr(offset, kMaxPartBytes);
    Part part{digest(segment)};
    if (!std::ranges::binary_search(handle_.part_names, part.name)) {
      part.bytes = std::make_shared<const std::string>(segment);
    }
    write_part(std::move(part));
  }
}

void RecordWriter::write_part(Part part) {
  write_string(part.name);
  add_part(std::move(part));
}

void RecordWriter::write_nested(const EncodedRecord& nested) {
  write_string(nested.body);
  write_list(nested.parts, [this](const Part& part) { write_part(part); });
}

std::string RecordWriter::get_private_name(std::string_view name) const {
  return join_name(handle_.key, name);
}

bool RecordWriter::has(std::string_view name) {
  std::string full_name = get_private_name(name);
  if (!std::ranges::binary_search(handle_.part_names, full_name)) return false;
  add_part({std::move(full_name)});
  return true;
}

void RecordWriter::put(std::string_view name, std::string bytes) {
  add_part({get_private_name(name), std::make_shared<const std::string>(std::move(bytes))});
}

void RecordWriter::add_part(Part part) {
  std::shared_ptr<const std::string>& bytes = parts_[std::move(part.name)];
  if (!bytes) bytes = std::move(part.bytes);
}

EncodedRecord RecordWriter::finish() && {
  write_blob(take_bytes());
  EncodedRecord encoded{take_bytes()};
  encoded.body.shrink_to_fit();
  encoded.parts.reserve(parts_.size());
  for (auto& [name, bytes] : parts_) encoded.parts.push_back({name, std::move(bytes)});
  return encoded;
}

RecordReader::RecordReader(std::string_view body, const Record& record)
    : ByteReader(body), record_(record) {
  validate(!record.is_damaged, "the record's rows do not match their checksums");
  content_ = read_blob();
  ByteReader::operator=(ByteReader(content_));
}

std::string RecordReader::read_blob() {
  const std::size_t part_count = read_count();
  if (part_count == 0) return std::string(read_string());
  std::string bytes;
  for (std::size_t index = 0; index < part_count; ++index) {
    const Part part = read_part();
    const std::string& segment = get_part_bytes(part);
    if (index == 0) bytes.reserve(part_count * segment.size());
    bytes += segment;
  }
  return bytes;
}

Part RecordReader::read_part() {
  const auto found = record_.parts.find(read_utf8());
  validate(found != record_.parts.end(), "a part is missing");
  return {found->first, found->second};
}

EncodedRecord RecordReader::read_nested() {
  EncodedRecord nested{std::string(read_string())};
  read_list([&] { nested.parts.push_back({read_part().name}); });
  return nested;
}

std::uint64_t RecordReader::read_format(std::uint64_t latest_format) {
  const std::uint64_t format = read_varint();
  if (format > latest_format) throw_unsupported("record format " + std::to_string(format));
  return format;
}

Externals RecordReader::get_externals() const {
  return {[&record = record_](std::string_view name) -> std::optional<std::string> {
    const auto found = record.parts.find(join_name(record.key, name));
    if (found == record.parts.end() || !found->second) return std::nullopt;
    return *found->second;
  }};
}

}  // namespace resolvent::server
