#include "engine/database/channels.hpp"

#include "engine/syntax/position.hpp"
#include "engine/syntax/token_format.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent {
namespace {

constexpr auto kStandardAliases =
    std::to_array<std::string_view>({"user_input", "user_output", "user_error"});

void reserve(std::string& text, Charge& charge, std::size_t size) {
  if (size <= text.capacity()) return;
  size = std::max(size, 2 * text.capacity());
  charge.set(size);
  text.reserve(size);
}

bool is_valid_utf8(std::string_view bytes) {
  return find_invalid_utf8(bytes) == std::string_view::npos;
}

// Appends `text`, encoded as `settings` specifies, to `bytes`. Returns false at a character that
// the encoding cannot represent.
bool encode_text(const StreamSettings& settings, char32_t previous_code, std::string_view text,
                 MemoryAccount& account, std::string& bytes) {
  constexpr std::size_t kMaxCharacterBytes = 16;
  const char32_t max_code = get_max_code(settings.encoding);
  for (std::size_t offset = 0; offset < text.size();) {
    if (bytes.size() > kMaxCharacterBytes && bytes.size() + kMaxCharacterBytes > bytes.capacity()) {
      account.require(2 * bytes.capacity());
    }
    const std::optional<char32_t> code = decode_character(TextEncoding::Utf8, text, offset);
    if (!code) return false;
    if (*code == '\n' && previous_code != '\r' && settings.newline == NewlineMode::Dos) {
      encode_character(settings.encoding, '\r', bytes);
    }
    previous_code = *code;
    // An encoding that lacks a character is a superset of ASCII, so an escape needs no encoding.
    if (*code <= max_code) {
      encode_character(settings.encoding, *code, bytes);
    } else if (settings.representation_errors == RepresentationErrors::Error) {
      return false;
    } else if (settings.representation_errors == RepresentationErrors::Xml) {
      bytes.append("&#").append(std::to_string(std::uint32_t{*code})).append(";");
    } else {
      append_numeric_escape(bytes, *code,
                            settings.representation_errors == RepresentationErrors::Prolog);
    }
  }
  return true;
}

}  // namespace

std::size_t column_after(std::size_t column, std::string_view text) {
  for (const char byte : text) {
    switch (byte) {
      case '\n':
      case '\r': column = 0; break;
      case '\t': column = (column | 7) + 1; break;
      case '\b': column -= column > 0 ? 1 : 0; break;
      default: column += (byte & 0xC0) != 0x80 ? 1 : 0; break;
    }
  }
  return column;
}

void StreamPosition::advance(std::string_view text) {
  for (auto index = text.find('\r'); index != std::string_view::npos;
       index = text.find('\r', index + 1)) {
    if (line_end_at(text, index) == 1) ++line;
  }
  advance_written(text);
}

void StreamPosition::advance_written(std::string_view text) {
  characters += count_codes(text);
  line += std::ranges::count(text, '\n');
  column = column_after(column, text);
  offset += text.size();
}

std::shared_ptr<SourceFile> make_source(MemoryAccount& account, std::string text) {
  Charge charge(account);
  charge.set(text.size());
  return std::make_shared<SourceFile>(SourceFile{std::move(text), std::move(charge)});
}

void overwrite_file(SourceFile& file, std::size_t offset, std::string_view bytes,
                    bool is_known_utf8) {
  reserve(file.text, file.charge, offset + bytes.size());
  // Overwriting may split a character.
  file.is_utf8 =
      file.is_utf8 && offset == file.text.size() && (is_known_utf8 || is_valid_utf8(bytes));
  file.text.replace(offset, bytes.size(), bytes);
}

Channels::Channels(MemoryAccount& account) : output_charge_(account), charge_(account) {
  for (StreamId id = 0; id < kStandardStreamCount; ++id) {
    standard_.at(id).id = id;
    standard_.at(id).settings = {.mode = id == kUserInput ? StreamMode::Read : StreamMode::Append,
                                 .reposition = false,
                                 .eof_action = EofAction::Reset};
  }
}

void Channels::set_input(std::string text) {
  record_source_change(kUserInput);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  at(kUserInput).source = text.empty() ? nullptr : make_source(charge_.account(), std::move(text));
  move(kUserInput, {}, false);
}

void Channels::extend_input(std::string_view text) {
  record_source_change(kUserInput);
  Stream& input = at(kUserInput);
  if (!input.source) {
    if (!input.settings.binary && text.starts_with(kByteOrderMark)) {
      text.remove_prefix(kByteOrderMark.size());
    }
    input.source = make_source(charge_.account(), "");
  }
  // `input.source` was created by this object and is not shared, so the cast is safe.
  SourceFile& input_file = *std::const_pointer_cast<SourceFile>(input.source);
  overwrite_file(input_file, input_file.text.size(), text);
}

std::string Channels::take_output() {
  if (changes_ && changes_->saved_output_size != 0) changes_->is_saved_output_taken = true;
  output_charge_.set(0);
  return std::exchange(output_, {});
}

std::shared_ptr<const SourceFile> Channels::file(std::string_view name) const {
  const auto found = files_.find(name);
  return found == files_.end() ? nullptr : found->second;
}

void Channels::delete_file(std::string_view name) {
  record_file_deletion(name);
  if (files_.erase(std::string(name)) != 0) charge_.set(charge_.bytes() - get_entry_bytes(name));
}

const Stream* Channels::find(StreamId id) const {
  if (id < kStandardStreamCount) return &standard_.at(id);
  const auto found = opened_.find(id);
  return found == opened_.end() ? nullptr : &found->second;
}

const Stream* Channels::find_alias(std::string_view alias) const {
  if (const auto found = aliases_.find(alias); found != aliases_.end()) return find(found->second);
  const auto* standard = std::ranges::find(kStandardAliases, alias);
  return standard == kStandardAliases.end() ? nullptr : find(standard - kStandardAliases.begin());
}

std::vector<const Stream*> Channels::streams() const {
  std::vector<const Stream*> result;
  result.reserve(kStandardStreamCount + opened_.size());
  for (const Stream& stream : standard_) result.push_back(&stream);
  for (const auto& [id, stream] : opened_) result.push_back(&stream);
  return result;
}

std::vector<std::string_view> Channels::aliases_of(StreamId id) const {
  std::vector<std::string_view> names;
  if (id < kStandardStreamCount && !aliases_.contains(kStandardAliases.at(id))) {
    names.push_back(kStandardAliases.at(id));
  }
  for (const auto& [alias, aliased_id] : aliases_) {
    if (aliased_id == id) names.push_back(alias);
  }
  return names;
}

void Channels::open(const StreamSettings& settings, std::optional<std::string_view> file_name,
                    std::shared_ptr<const SourceFile> source) {
  Stream stream{.id = next_id_, .settings = settings};
  if (file_name) stream.file_name = *file_name;
  if (settings.mode == StreamMode::Read) {
    stream.source = std::move(source);
    if (settings.has_bom) stream.position.offset = get_byte_order_mark(settings.encoding).size();
  } else if (!stream.file_name) {
    stream.written = make_source(charge_.account(), "");
  } else {
    const std::string& name = *stream.file_name;
    if (settings.mode == StreamMode::Write) delete_file(name);
    const bool is_new = !files_.contains(name);
    SourceFile& file = get_writable_file(name);
    if (is_new && source && settings.mode != StreamMode::Write) {
      reserve(file.text, file.charge, source->text.size());
      file.text = source->text;
      file.is_utf8 = source->is_utf8;
    }
    if (settings.mode == StreamMode::Append) stream.position.offset = file.text.size();
    if (settings.has_bom && file.text.empty()) {
      const std::string_view mark = get_byte_order_mark(settings.encoding);
      write_bytes(stream, mark, false);
      stream.position.offset = mark.size();
    }
  }
  charge_.add(get_entry_bytes(file_name.value_or("")));
  record_source_change(next_id_);
  opened_.emplace(next_id_++, std::move(stream));
}

void Channels::close(StreamId id) {
  const auto found = opened_.find(id);
  if (found == opened_.end()) return;
  record_close(id);
  std::size_t freed_bytes = get_entry_bytes(found->second.file_name.value_or(""));
  opened_.erase(found);
  std::erase_if(aliases_, [&](const auto& alias) {
    if (alias.second == id) freed_bytes += get_entry_bytes(alias.first);
    return alias.second == id;
  });
  charge_.set(charge_.bytes() - freed_bytes);
}

void Channels::close_all() {
  while (!opened_.empty()) close(opened_.begin()->first);
}

bool Channels::write(StreamId id, std::string_view text, bool as_bytes) {
  if (text.empty()) return true;
  Stream& stream = at(id);
  std::string encoded;
  const bool needs_encoding = as_bytes || stream.settings.needs_conversion();
  if (needs_encoding &&
      !encode_text(as_bytes ? StreamSettings{.encoding = TextEncoding::Octet} : stream.settings,
                   stream.last_code, text, charge_.account(), encoded)) {
    return false;
  }
  const std::string_view bytes = needs_encoding ? encoded : text;
  if (id < kUserError) {
    write_output(bytes);
  } else {
    write_bytes(stream, bytes, !needs_encoding && !stream.settings.binary);
    stream.position.advance_written(text);
    stream.position.offset += bytes.size() - text.size();
  }
  stream.last_code = get_last_code(text);
  return true;
}

// Leaves the stream's position unchanged.
void Channels::write_bytes(Stream& stream, std::string_view bytes, bool is_known_utf8) {
  if (stream.id == kUserError && !stream.written)
    stream.written = make_source(charge_.account(), "");
  SourceFile& file = stream.file_name ? get_writable_file(*stream.file_name) : *stream.written;
  const std::size_t offset = stream.settings.mode == StreamMode::Append
                                 ? file.text.size()
                                 : std::min(stream.position.offset, file.text.size());
  record_write(stream, offset, bytes.size());
  overwrite_file(file, offset, bytes, is_known_utf8);
}

void Channels::write_output(std::string_view text) {
  const std::string_view prefix = whole_codes(text, remaining_output_bytes_);
  reserve(output_, output_charge_, output_.size() + prefix.size());
  output_ += prefix;
  remaining_output_bytes_ -= prefix.size();
  standard_[kUserOutput].position.advance_written(prefix);
  if (prefix.size() < text.size()) throw LimitReached{Limit::Output};
}

void Channels::move(StreamId id, const StreamPosition& position, bool past_end) {
  record_stream_change(id);
  Stream& stream = at(id);
  stream.position = position;
  stream.past_end = past_end;
}

void Channels::set_alias(StreamId id, std::string_view alias) {
  if (changes_) changes_->has_alias_changes = true;
  if (!aliases_.contains(alias)) charge_.add(get_entry_bytes(alias));
  aliases_[std::string(alias)] = id;
}

SourceFile& Channels::get_writable_file(const std::string& name) {
  auto found = files_.find(name);
  if (found == files_.end()) {
    charge_.add(get_entry_bytes(name));
    if (changes_) record_file_change(name).is_replaced = true;
    found = files_.emplace(name, make_source(charge_.account(), "")).first;
  }
  return *found->second;
}

}  // namespace resolvent
