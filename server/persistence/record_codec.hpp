// The encoding of a saved state as a record body and its parts. docs/store.md has the format.
// Nothing here is thread-safe.
#pragma once

#include "engine/solver/snapshot.hpp"
#include "engine/term/byte_stream.hpp"
#include "server/store/records.hpp"

namespace resolvent::server {

// What this server knows about a record in the store.
struct RecordHandle {
  const std::string key;
  RecordVersion version = 0;
  // Sorted.
  std::vector<std::string> part_names;
};

// A body of a few KB at most, and the parts that hold the remainder.
struct EncodedRecord {
  std::string body;
  // Sorted by name.
  std::vector<Part> parts;
};

// Throws BadSnapshot if the part's bytes were not read.
const std::string& get_part_bytes(const Part& part);

// Encodes the next version of the record that `handle` describes, omitting the bytes of parts that
// the record already has.
class RecordWriter final : public ByteWriter, public PartSink {
 public:
  explicit RecordWriter(const RecordHandle& handle) : handle_(handle) {}

  // Large `bytes` go into content-addressed parts, which all records share.
  void write_blob(std::string_view bytes);
  void write_part(Part part);
  void write_nested(const EncodedRecord& nested);
  // The full name of a part that only this record uses.
  std::string get_private_name(std::string_view name) const;

  bool has(std::string_view name) override;
  void put(std::string_view name, std::string bytes) override;
  EncodedRecord finish() &&;

 private:
  void add_part(Part part);

  const RecordHandle& handle_;
  std::map<std::string, std::shared_ptr<const std::string>> parts_;
};

// Decodes the output of a RecordWriter. Every method can throw BadSnapshot.
class RecordReader final : public ByteReader {
 public:
  // `body` is an EncodedRecord::body whose parts are in `record`, which outlives the reader.
  RecordReader(std::string_view body, const Record& record);
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;

  std::string read_blob();
  // Its bytes are null if the part filter excluded them.
  Part read_part();
  // Without the bytes of its parts.
  EncodedRecord read_nested();
  // Returns the format number, and refuses one above `latest_format`.
  std::uint64_t read_format(std::uint64_t latest_format);
  // Gives the engine the parts that it passed to RecordWriter::put.
  Externals get_externals() const;

 private:
  const Record& record_;
  std::string content_;
};

}  // namespace resolvent::server
