// The codec of streams and files.
#include "engine/database/channels.hpp"
#include "engine/term/decoder.hpp"
#include "engine/term/encoder.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent {
namespace {

enum class SourceTag : std::uint8_t { None = 0, Text = 1, LoadedFile = 2 };

bool has_initial_state(const Stream& stream, const Stream& initial) {
  return stream.settings == initial.settings && stream.position == initial.position &&
         !stream.past_end && !stream.source;
}

// Of a Stream.
constexpr SectionTag kTextSettingsSection = 1;
constexpr SectionTag kLastCodeSection = 2;
// Of Channels: the ids of the input streams whose source is one of the written files.
constexpr SectionTag kFileReadersSection = 1;

// The settings that format 1 implies, given the four that it stores.
StreamSettings make_implied_settings(const StreamSettings& settings) {
  return {.mode = settings.mode,
          .binary = settings.binary,
          .reposition = settings.reposition,
          .eof_action = settings.eof_action,
          .encoding = settings.binary ? TextEncoding::Octet : TextEncoding::Utf8};
}

void transfer_text_settings(auto& codec, auto& settings) {
  codec.transfer_enum(settings.encoding, TextEncoding::Utf32Le);
  codec.transfer_enum(settings.newline, NewlineMode::Detect);
  codec.transfer_enum(settings.representation_errors, RepresentationErrors::Xml);
  codec.transfer_bool(settings.has_bom);
  codec.transfer_enum(settings.buffering, Buffering::None);
  codec.transfer_bool(settings.close_on_abort);
  codec.transfer_bool(settings.close_on_exec);
  codec.transfer_bool(settings.is_tty);
  codec.transfer_bool(settings.ignores_write_errors);
  codec.transfer_varint(settings.buffer_size);
  codec.transfer_optional(settings.timeout_ms, [&](auto& ms) { codec.transfer_varint(ms); });
}

// Every member of Stream except its texts, `source` and `written`.
void transfer_stream_state(auto& codec, auto& stream) {
  codec.transfer_varint(stream.id);
  codec.transfer_enum(stream.settings.mode, StreamMode::Update);
  codec.transfer_bool(stream.settings.binary);
  codec.transfer_bool(stream.settings.reposition);
  codec.transfer_enum(stream.settings.eof_action, EofAction::Reset);
  auto& [characters, line, column, offset] = stream.position;
  codec.transfer_varints(characters, line, column, offset);
  codec.transfer_bool(stream.past_end);
  codec.transfer_optional(stream.file_name, [&](auto& name) { codec.transfer_utf8(name); });
  const StreamSettings implied = make_implied_settings(stream.settings);
  if (codec.transfer_section(kTextSettingsSection, stream.settings != implied)) {
    transfer_text_settings(codec, stream.settings);
  } else if constexpr (!std::is_const_v<std::remove_reference_t<decltype(stream)>>) {
    stream.settings = implied;
  }
  if (codec.transfer_section(kLastCodeSection, stream.last_code != Stream{}.last_code)) {
    codec.transfer_varint(stream.last_code, get_max_code(TextEncoding::Utf8));
  }
  codec.end_sections();
}

void write_stream(Encoder& out, const Stream& stream, bool reads_written_file,
                  const Settings& settings) {
  transfer_stream_state(out, stream);
  write_source_file(out, reads_written_file ? nullptr : stream.source.get(), settings);
  if (out.write_bool(stream.written != nullptr)) write_file_text(out, *stream.written);
}

Stream read_stream(Decoder& in, const Settings& settings, MemoryAccount& account) {
  Stream stream = read_stream_state(in);
  stream.source = read_source_file(in, settings, account);
  if (in.read_bool()) stream.written = read_file_text(in, account);
  return stream;
}

}  // namespace

void write_stream_state(Encoder& out, const Stream& stream) { transfer_stream_state(out, stream); }

Stream read_stream_state(Decoder& in) {
  Stream stream;
  transfer_stream_state(in, stream);
  return stream;
}

void validate_stream(const Stream& stream) {
  validate(stream.direction() == Direction::Input ? stream.position.offset <= stream.text().size()
           : stream.id < kStandardStreamCount     ? stream.settings.encoding == TextEncoding::Utf8
                                                  : stream.file_name || stream.written,
           "a stream is malformed");
}

void write_file_text(Encoder& out, const SourceFile& file) {
  out.write_chunk([&](Encoder& chunk) { chunk.write_string(file.text); });
}

std::shared_ptr<SourceFile> read_file_text(Decoder& in, MemoryAccount& account) {
  std::string text;
  in.read_chunk([&](Decoder& chunk) { text = chunk.read_string(); });
  std::shared_ptr<SourceFile> file = make_source(account, std::move(text));
  file->is_utf8 = find_invalid_utf8(file->text) == std::string_view::npos;
  return file;
}

void write_source_file(Encoder& out, const SourceFile* source, const Settings& settings) {
  if (source == nullptr) return out.write_enum(SourceTag::None);
  if (settings.files) {
    for (const auto& [name, file] : *settings.files) {
      if (file.get() != source) continue;
      out.write_enum(SourceTag::LoadedFile);
      return out.write_string(name);
    }
  }
  out.write_enum(SourceTag::Text);
  write_file_text(out, *source);
}

std::shared_ptr<const SourceFile> read_source_file(Decoder& in, const Settings& settings,
                                                   MemoryAccount& account) {
  const SourceTag tag = in.read_enum(SourceTag::LoadedFile);
  if (tag != SourceTag::LoadedFile) {
    return tag == SourceTag::Text ? read_file_text(in, account) : nullptr;
  }
  const std::string_view name = in.read_utf8();
  validate(settings.files && settings.files->contains(name), "a file is missing");
  return settings.files->find(name)->second;
}

void Channels::save(Encoder& out, const Settings& settings) const {
  const Channels initial(charge_.account());
  std::vector<const Stream*> changed = streams();
  std::erase_if(changed, [&](const Stream* stream) {
    return stream->id < kStandardStreamCount &&
           has_initial_state(*stream, initial.standard_.at(stream->id));
  });
  out.write_varint(next_id_);
  std::vector<StreamId> file_readers;
  out.write_list(changed, [&](const Stream* stream) {
    if (reads_written_file(*stream)) file_readers.push_back(stream->id);
    write_stream(out, *stream, reads_written_file(*stream), settings);
  });
  save_aliases(out);
  out.write_list(files_, [&](const auto& file) {
    out.write_string(file.first);
    write_file_text(out, *file.second);
  });
  out.write_string(output_);
  save_output_limit(out);
  if (out.write_section(kFileReadersSection, !file_readers.empty())) {
    out.write_list(file_readers, [&](StreamId id) { out.write_varint(id); });
  }
  out.end_sections();
}

void Channels::restore(Decoder& in, const Settings& settings) {
  MemoryAccount& account = charge_.account();
  next_id_ = in.read_varint();
  validate(next_id_ >= kStandardStreamCount, "the standard streams are missing");
  in.read_list([&] { restore_stream(read_stream(in, settings, account)); });
  restore_aliases(in);
  in.read_list([&] { restore_file(in, std::string(in.read_utf8())); });
  output_ = in.read_utf8();
  output_charge_.set(output_.size());
  restore_output_limit(in);
  if (in.read_section(kFileReadersSection)) {
    in.read_list([&] {
      const auto reader = opened_.find(in.read_varint());
      validate(reader != opened_.end(), "a file's reader is not open");
      reader->second.source = file(reader->second.file_name.value_or(""));
    });
  }
  in.end_sections();
  for (const Stream* stream : streams()) validate_stream(*stream);
}

void Channels::restore_stream(Stream stream) {
  const StreamId id = stream.id;
  validate(id < next_id_, "stream id out of range");
  if (find(id) == nullptr) charge_.add(get_entry_bytes(stream.file_name.value_or("")));
  (id < kStandardStreamCount ? at(id) : opened_[id]) = std::move(stream);
}

void Channels::restore_file(Decoder& in, const std::string& name) {
  charge_.add(get_entry_bytes(name));
  files_[name] = read_file_text(in, charge_.account());
}

void Channels::save_aliases(Encoder& out) const {
  out.write_list(aliases_, [&](const auto& alias) {
    out.write_string(alias.first);
    out.write_varint(alias.second);
  });
}

void Channels::restore_aliases(Decoder& in) {
  for (const auto& [alias, id] : std::exchange(aliases_, {})) {
    charge_.set(charge_.bytes() - get_entry_bytes(alias));
  }
  in.read_list([&] {
    const std::string_view alias = in.read_utf8();
    const StreamId id = in.read_varint();
    validate(find(id) != nullptr, "an alias has no stream");
    set_alias(id, alias);
  });
}

void Channels::save_output_limit(Encoder& out) const {
  if (out.write_bool(remaining_output_bytes_ != MemoryAccount::kUnlimited))
    out.write_varint(remaining_output_bytes_);
}

void Channels::restore_output_limit(Decoder& in) {
  remaining_output_bytes_ = in.read_bool() ? in.read_varint() : MemoryAccount::kUnlimited;
}

}  // namespace resolvent
