// A session's in-memory streams and files. None accesses the host's file system.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "engine/database/channel_changes.hpp"
#include "engine/database/settings.hpp"
#include "engine/database/text_encoding.hpp"

namespace resolvent {

// An id is not reused after its stream is closed.
using StreamId = std::uint64_t;

inline constexpr StreamId kUserInput = 0;
inline constexpr StreamId kUserOutput = 1;
inline constexpr StreamId kUserError = 2;
inline constexpr StreamId kStandardStreamCount = 3;

enum class Direction : std::uint8_t { Input, Output };
enum class StreamMode : std::uint8_t { Read, Write, Append, Update };
enum class EofAction : std::uint8_t { EofCode, Error, Reset };
// On input, Dos and Detect drop every CR. On output, Dos puts a CR before an LF that lacks one.
enum class NewlineMode : std::uint8_t { Posix, Dos, Detect };
// What is written for a character that the stream's encoding lacks.
enum class RepresentationErrors : std::uint8_t { Error, Prolog, Unicode, Xml };
enum class Buffering : std::uint8_t { Full, Line, None };

// The column, counted from 0, at which text that starts at `column` ends.
std::size_t column_after(std::size_t column, std::string_view text);

struct StreamPosition {
  std::size_t characters = 0;
  std::size_t line = 1;
  std::size_t column = 0;
  std::size_t offset = 0;  // in bytes

  // advance() is for text that is read, where a lone CR also ends a line; advance_written() is for
  // text that is written.
  void advance(std::string_view text);
  void advance_written(std::string_view text);
  bool operator==(const StreamPosition&) const = default;
};

struct StreamSettings {
  StreamMode mode = StreamMode::Read;
  bool binary = false;
  bool reposition = true;
  EofAction eof_action = EofAction::EofCode;
  TextEncoding encoding = TextEncoding::Utf8;
  NewlineMode newline = NewlineMode::Posix;
  RepresentationErrors representation_errors = RepresentationErrors::Error;
  // Whether the file starts with a byte-order mark, which is not part of the text.
  bool has_bom = false;
  // The remaining fields are only reported: an in-memory stream has no buffer or descriptor, and
  // cannot fail.
  Buffering buffering = Buffering::Full;
  bool close_on_abort = true;
  bool close_on_exec = true;
  bool is_tty = false;
  bool ignores_write_errors = false;
  std::size_t buffer_size = 4096;
  // Empty for no timeout.
  std::optional<std::size_t> timeout_ms;

  // Whether the stream's bytes differ from the UTF-8 of its text.
  bool needs_conversion() const {
    return encoding != TextEncoding::Utf8 || newline != NewlineMode::Posix;
  }
  bool operator==(const StreamSettings&) const = default;
};

// A stream over its own bytes or over a file.
struct Stream {
  StreamId id = kUserInput;
  StreamSettings settings;
  StreamPosition position;
  bool past_end = false;
  std::optional<std::string> file_name;
  // The text of an input stream; it grows if the file is appended to. Null if there is no text.
  std::shared_ptr<const SourceFile> source;
  // What has been written to an output stream that has no file.
  std::shared_ptr<SourceFile> written;
  // The last character written.
  char32_t last_code = ' ';

  Direction direction() const {
    return settings.mode == StreamMode::Read ? Direction::Input : Direction::Output;
  }
  std::string_view text() const { return source ? std::string_view(source->text) : ""; }
  std::string_view unread() const { return text().substr(position.offset); }
};

// A query's current input and output. The selection is per query, so a query suspended inside
// with_output_to/2 does not capture another query's output.
struct StreamSelection {
  StreamId input = kUserInput;
  StreamId output = kUserOutput;

  StreamId& operator[](Direction direction) {
    return direction == Direction::Input ? input : output;
  }
};

// Owned by a session, and used by one thread at a time. Construction does not allocate. The
// mutating methods throw LimitReached.
class Channels {
 public:
  explicit Channels(MemoryAccount& account);

  // Replaces the text on user_input.
  void set_input(std::string text);
  // Appends complete lines to user_input.
  void extend_input(std::string_view text);

  // The text written to user_output since the last take_output().
  const std::string& output() const { return output_; }
  std::string take_output();
  // Writing more than `bytes` further bytes ends the query with Limit::Output.
  void set_output_limit(std::size_t bytes) { remaining_output_bytes_ = bytes; }
  // The number of bytes that can still be written to `stream`.
  std::size_t room(const Stream& stream) const {
    return stream.id < kStandardStreamCount ? remaining_output_bytes_ : MemoryAccount::kUnlimited;
  }

  // Returns a file that the session has written, or null. It may contain arbitrary bytes.
  std::shared_ptr<const SourceFile> file(std::string_view name) const;
  const auto& get_written_files() const { return files_; }
  void delete_file(std::string_view name);

  // Returns null unless the stream is open.
  const Stream* find(StreamId id) const;
  const Stream* find_alias(std::string_view alias) const;
  // In the order of their ids.
  std::vector<const Stream*> streams() const;
  std::vector<std::string_view> aliases_of(StreamId id) const;
  // The id that the next open() assigns.
  StreamId next_id() const { return next_id_; }

  // An input stream reads `source`. An output stream writes to `file_name`, or to Stream::written
  // if there is no file name.
  void open(const StreamSettings& settings, std::optional<std::string_view> file_name,
            std::shared_ptr<const SourceFile> source);
  // The standard streams stay open.
  void close(StreamId id);
  void close_all();
  // The following methods require an open stream.
  [[nodiscard]] bool write(StreamId id, std::string_view text, bool as_bytes);
  void move(StreamId id, const StreamPosition& position, bool past_end);
  void configure(StreamId id, const StreamSettings& settings) {
    record_stream_change(id);
    at(id).settings = settings;
  }
  void set_alias(StreamId id, std::string_view alias);

  // `settings` has the files that a stream may be reading. restore() requires a new object.
  void save(Encoder& out, const Settings& settings) const;
  void restore(Decoder& in, const Settings& settings);

  // The remaining methods are in channel_changes.cpp. From the first mark_saved() on, changes since
  // the latest such call are recorded; the next three functions require that.
  void mark_saved();
  bool has_changes() const;
  void save_changes(Encoder& out, const Settings& settings) const;
  void restore_changes(Decoder& in, const Settings& settings);
  // The state that advances without counting as a change: the next stream id, and the positions of
  // user_output and user_error. Restoring keeps whichever of the two states is later.
  void save_transient_state(Encoder& out) const;
  void restore_transient_state(Decoder& in);

 private:
  // The bytes charged for one map entry.
  static constexpr std::size_t get_entry_bytes(std::string_view name) { return 256 + name.size(); }

  Stream& at(StreamId id) { return id < kStandardStreamCount ? standard_.at(id) : opened_.at(id); }
  SourceFile& get_writable_file(const std::string& name);
  void write_output(std::string_view text);
  void write_bytes(Stream& stream, std::string_view bytes, bool is_known_utf8);

  // These do nothing unless changes are being recorded. Call each before the change.
  void record_stream_change(StreamId id) {
    if (changes_) changes_->streams.try_emplace(id);
  }
  void record_source_change(StreamId id) {
    if (changes_) changes_->streams[id].is_source_replaced = true;
  }
  void record_write(const Stream& stream, std::size_t offset, std::size_t size);
  void record_close(StreamId id);
  void record_file_deletion(std::string_view name);
  // Requires that changes are being recorded.
  ChannelChanges::FileChange& record_file_change(std::string_view name);
  bool has_output_changes() const;
  // Whether the stream's source is one of files_, in which case a snapshot does not copy it.
  bool reads_written_file(const Stream& stream) const {
    return stream.source && stream.file_name && stream.source == file(*stream.file_name);
  }

  void save_file_changes(Encoder& out) const;
  void restore_file_changes(Decoder& in);
  void save_stream_changes(Encoder& out, const Settings& settings) const;
  void restore_stream_changes(Decoder& in, const Settings& settings);
  // These are in channel_codec.cpp.
  void restore_stream(Stream stream);
  void restore_file(Decoder& in, const std::string& name);
  void save_aliases(Encoder& out) const;
  void restore_aliases(Decoder& in);
  void save_output_limit(Encoder& out) const;
  void restore_output_limit(Decoder& in);

  std::array<Stream, kStandardStreamCount> standard_;
  std::map<StreamId, Stream> opened_;
  // Contains a standard alias only after it has been reassigned to another stream.
  std::map<std::string, StreamId, std::less<>> aliases_;
  // Shared with the streams that read them.
  std::map<std::string, std::shared_ptr<SourceFile>, std::less<>> files_;
  StreamId next_id_ = kStandardStreamCount;
  std::string output_;
  std::size_t remaining_output_bytes_ = MemoryAccount::kUnlimited;
  Charge output_charge_;
  // For the entries of the three maps.
  Charge charge_;
  // Null until mark_saved().
  std::unique_ptr<ChannelChanges> changes_;
};

std::shared_ptr<SourceFile> make_source(MemoryAccount& account, std::string text);

// Replaces the bytes of `file` from `offset`, which is at most its size, and extends it if needed.
// `is_known_utf8` saves validating `bytes`.
void overwrite_file(SourceFile& file, std::size_t offset, std::string_view bytes,
                    bool is_known_utf8 = false);

// Every member of Stream except its texts, `source` and `written`.
void write_stream_state(Encoder& out, const Stream& stream);
Stream read_stream_state(Decoder& in);
// Throws BadSnapshot if the members of a decoded stream are inconsistent.
void validate_stream(const Stream& stream);
void write_file_text(Encoder& out, const SourceFile& file);
std::shared_ptr<SourceFile> read_file_text(Decoder& in, MemoryAccount& account);
// `source` may be null. If it is one of `settings.files`, only its name is written.
void write_source_file(Encoder& out, const SourceFile* source, const Settings& settings);
std::shared_ptr<const SourceFile> read_source_file(Decoder& in, const Settings& settings,
                                                   MemoryAccount& account);

}  // namespace resolvent
