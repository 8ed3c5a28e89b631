// Change tracking for streams and files, and the codec of those changes.
#include "engine/database/channels.hpp"
#include "engine/term/decoder.hpp"
#include "engine/term/encoder.hpp"

namespace resolvent {
namespace {

enum class FileChangeTag : std::uint8_t { Deleted = 0, Replaced = 1, Patched = 2 };

constexpr SectionTag kFilesSection = 1;
constexpr SectionTag kStreamsSection = 2;
constexpr SectionTag kAliasesSection = 3;
constexpr SectionTag kOutputSection = 4;

constexpr std::array kStandardOutputs{kUserOutput, kUserError};

std::string_view get_written_text(const Stream& stream) {
  return stream.written ? std::string_view(stream.written->text) : "";
}

void write_patch(Encoder& out, std::string_view text, const WrittenRange& range) {
  const std::size_t offset = std::min(range.begin, text.size());
  out.write_varint(offset);
  out.write_string(text.substr(offset, range.is_empty() ? 0 : range.end - offset));
}

void read_patch(Decoder& in, SourceFile& file) {
  const std::size_t offset = in.read_varint(file.text.size());
  overwrite_file(file, offset, in.read_string());
}

}  // namespace

void Channels::mark_saved() {
  if (!changes_) changes_ = std::make_unique<ChannelChanges>();
  *changes_ = {.saved_next_id = next_id_,
               .saved_error_text = std::string(get_written_text(standard_[kUserError])),
               .saved_output_offsets = {standard_[kUserOutput].position.offset,
                                        standard_[kUserError].position.offset},
               .saved_output_size = output_.size()};
}

bool Channels::has_changes() const {
  return !changes_->streams.empty() || !changes_->files.empty() || changes_->has_alias_changes ||
         has_output_changes();
}

bool Channels::has_output_changes() const {
  return changes_->is_saved_output_taken || output_.size() != changes_->saved_output_size ||
         get_written_text(standard_[kUserError]) != changes_->saved_error_text;
}

void Channels::record_write(const Stream& stream, std::size_t offset, std::size_t size) {
  if (!changes_ || stream.id < kStandardStreamCount) return;
  ChannelChanges::StreamChange& change = changes_->streams[stream.id];
  WrittenRange& range =
      stream.file_name ? record_file_change(*stream.file_name).written : change.written;
  range.add(offset, size);
}

void Channels::record_close(StreamId id) {
  if (!changes_) return;
  if (id >= changes_->saved_next_id) {
    changes_->streams.erase(id);
  } else {
    changes_->streams.try_emplace(id);
  }
}

ChannelChanges::FileChange& Channels::record_file_change(std::string_view name) {
  auto& files = changes_->files;
  if (const auto found = files.find(name); found != files.end()) return found->second;
  return files.emplace(name, ChannelChanges::FileChange{files_.contains(name)}).first->second;
}

void Channels::record_file_deletion(std::string_view name) {
  const auto file = files_.find(name);
  if (!changes_ || file == files_.end()) return;
  // A stream that is reading the file keeps the old text, which later patches do not update.
  if (file->second.use_count() > 1) {
    for (const auto& [id, stream] : opened_) {
      if (stream.source == file->second) record_source_change(id);
    }
  }
  ChannelChanges::FileChange& change = record_file_change(name);
  change.is_replaced = true;
  if (!change.was_saved) changes_->files.erase(changes_->files.find(name));
}

void Channels::save_changes(Encoder& out, const Settings& settings) const {
  out.write_varint(next_id_);
  if (out.write_section(kFilesSection, !changes_->files.empty())) save_file_changes(out);
  if (out.write_section(kStreamsSection, !changes_->streams.empty())) {
    save_stream_changes(out, settings);
  }
  if (out.write_section(kAliasesSection, changes_->has_alias_changes)) save_aliases(out);
  const std::array offsets{standard_[kUserOutput].position.offset,
                           standard_[kUserError].position.offset};
  if (out.write_section(kOutputSection,
                        offsets != changes_->saved_output_offsets || has_output_changes())) {
    for (const StreamId id : kStandardOutputs) write_stream_state(out, standard_.at(id));
    const std::size_t kept_size = changes_->is_saved_output_taken ? 0 : changes_->saved_output_size;
    out.write_varint(kept_size);
    out.write_string(std::string_view(output_).substr(kept_size));
    out.write_string(get_written_text(standard_[kUserError]));
    save_output_limit(out);
  }
  out.end_sections();
}

void Channels::restore_changes(Decoder& in, const Settings& settings) {
  next_id_ = std::max(next_id_, in.read_varint());
  if (in.read_section(kFilesSection)) restore_file_changes(in);
  if (in.read_section(kStreamsSection)) restore_stream_changes(in, settings);
  if (in.read_section(kAliasesSection)) restore_aliases(in);
  if (in.read_section(kOutputSection)) {
    for (const StreamId id : kStandardOutputs) {
      standard_.at(id) = read_stream_state(in);
      validate(standard_.at(id).id == id, "wrong id for a standard stream");
      validate_stream(standard_.at(id));
    }
    output_.resize(in.read_varint(output_.size()));
    output_ += in.read_utf8();
    output_charge_.set(output_.size());
    if (const std::string_view error_text = in.read_string(); !error_text.empty()) {
      standard_[kUserError].written = make_source(charge_.account(), std::string(error_text));
    }
    restore_output_limit(in);
  }
  in.end_sections();
}

void Channels::save_file_changes(Encoder& out) const {
  out.write_list(changes_->files, [&](const auto& entry) {
    const auto& [name, change] = entry;
    out.write_string(name);
    const auto file = files_.find(name);
    if (file == files_.end()) {
      out.write_enum(FileChangeTag::Deleted);
    } else if (change.is_replaced) {
      out.write_enum(FileChangeTag::Replaced);
      write_file_text(out, *file->second);
    } else {
      out.write_enum(FileChangeTag::Patched);
      write_patch(out, file->second->text, change.written);
    }
  });
}

void Channels::restore_file_changes(Decoder& in) {
  in.read_list([&] {
    const std::string name(in.read_utf8());
    const FileChangeTag tag = in.read_enum(FileChangeTag::Patched);
    if (tag == FileChangeTag::Patched) {
      validate(files_.contains(name), "a patched file is missing");
      read_patch(in, get_writable_file(name));
      return;
    }
    delete_file(name);
    if (tag == FileChangeTag::Replaced) restore_file(in, name);
  });
}

void Channels::save_stream_changes(Encoder& out, const Settings& settings) const {
  out.write_list(changes_->streams, [&](const auto& entry) {
    const auto& [id, change] = entry;
    const Stream* stream = find(id);
    if (!out.write_bool(stream != nullptr)) return out.write_varint(id);
    write_stream_state(out, *stream);
    if (out.write_bool(change.is_source_replaced) && !out.write_bool(reads_written_file(*stream))) {
      write_source_file(out, stream->source.get(), settings);
    }
    if (out.write_bool(id >= kStandardStreamCount && stream->written != nullptr)) {
      write_patch(out, stream->written->text, change.written);
    }
  });
}

void Channels::restore_stream_changes(Decoder& in, const Settings& settings) {
  MemoryAccount& account = charge_.account();
  in.read_list([&] {
    if (!in.read_bool()) return close(in.read_varint());
    Stream stream = read_stream_state(in);
    if (const Stream* previous = find(stream.id)) {
      stream.source = previous->source;
      stream.written = previous->written;
    }
    if (in.read_bool()) {
      stream.source = in.read_bool() ? file(stream.file_name.value_or(""))
                                     : read_source_file(in, settings, account);
    }
    if (in.read_bool()) {
      if (!stream.written) stream.written = make_source(account, "");
      read_patch(in, *stream.written);
    }
    validate_stream(stream);
    restore_stream(std::move(stream));
  });
}

void Channels::save_transient_state(Encoder& out) const {
  out.write_varint(next_id_);
  for (const StreamId id : kStandardOutputs) {
    const Stream& stream = standard_.at(id);
    if (out.write_bool(stream.position.offset != 0)) write_stream_state(out, stream);
  }
}

void Channels::restore_transient_state(Decoder& in) {
  next_id_ = std::max(next_id_, in.read_varint());
  for (const StreamId id : kStandardOutputs) {
    if (!in.read_bool()) continue;
    Stream stream = read_stream_state(in);
    validate(stream.id == id, "wrong id for a standard stream");
    stream.written = standard_.at(id).written;
    validate_stream(stream);
    if (stream.position.offset > standard_.at(id).position.offset) {
      standard_.at(id) = std::move(stream);
    }
  }
}

}  // namespace resolvent
