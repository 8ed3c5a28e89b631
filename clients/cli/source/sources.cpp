#include "clients/cli/source/sources.hpp"

#include <array>
#include <cstdio>
#include <deque>
#include <filesystem>
#include <memory>
#include <set>

#include "engine/syntax/source_encoding.hpp"
#include "engine/syntax/token_format.hpp"

namespace resolvent::cli {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

std::string normalize_path(const fs::path& path) { return path.lexically_normal().string(); }

// Uses the loader's search order: relative to `directory` and then to the working directory, each
// with ".pl" first.
std::vector<std::string> find_files(const std::vector<std::string>& names,
                                    const fs::path& directory) {
  std::vector<std::string> found;
  for (const std::string& name : names) {
    const std::string relative_path = normalize_path(directory / name);
    const std::array candidates{relative_path + ".pl", relative_path, normalize_path(name) + ".pl",
                                normalize_path(name)};
    const auto* file = std::ranges::find_if(candidates, is_file);
    if (file != candidates.end()) found.push_back(*file);
  }
  return found;
}

std::string format_atom_list(const std::vector<std::string>& names) {
  std::string list = "[";
  for (const std::string& name : names) {
    if (list.size() > 1) list += ',';
    append_escaped(list += '\'', name, '\'', false);
    list += '\'';
  }
  return list + "]";
}

}  // namespace

std::string read_file(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string text;
  std::array<char, 16'384> buffer;
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    text.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file.get()));
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  }
  return text;
}

SourceBundle SourceFiles::read_program(const ProgramOptions& program) {
  std::vector<std::string> names;
  for (const std::string& file : program.files) {
    const bool lacks_extension = !is_file(file) && is_file(file + ".pl");
    names.push_back(normalize_path(lacks_extension ? file + ".pl" : file));
  }
  SourceBundle bundle;
  if (!program.arguments.empty()) {
    bundle.theory = ":- set_prolog_flag(argv, " + format_atom_list(program.arguments) + ").\n";
  }
  // ensure_loaded/1 skips a file that an earlier file has already loaded.
  if (!names.empty()) bundle.theory += ":- ensure_loaded(" + format_atom_list(names) + ").\n";
  add_with_dependencies(names, bundle);
  for (const std::string& file : program.attachments)
    add_file(normalize_path(file), kDefaultSourceEncoding, bundle);
  return bundle;
}

SourceBundle SourceFiles::read_theory(const ProgramOptions& program) {
  SourceBundle bundle = read_program(program);
  if (bundle.files.size() != 1 || !program.arguments.empty()) return bundle;
  theory_name_ = bundle.files.front().first;
  return {.theory = std::move(bundle.files.front().second)};
}

SourceBundle SourceFiles::read_goal(const std::string& goal) {
  goal_ = {"goal", goal};
  const SourceDependencies dependencies = scan_dependencies(goal, TextKind::Goal);
  SourceBundle bundle{.needs_input = dependencies.reads_input};
  add_with_dependencies(find_files(dependencies.files, ""), bundle);
  add_with_dependencies(find_files(dependencies.included_files, ""), bundle);
  return bundle;
}

void SourceFiles::add_with_dependencies(const std::vector<std::string>& names,
                                        SourceBundle& bundle) {
  // Each entry is a file name and its initial encoding.
  std::deque<std::pair<std::string, std::string>> queue;
  std::set<std::string> seen;
  const auto enqueue = [&](const std::vector<std::string>& files, std::string_view encoding) {
    for (const std::string& file : files) {
      if (seen.insert(file).second) queue.emplace_back(file, encoding);
    }
  };
  for (enqueue(names, kDefaultSourceEncoding); !queue.empty(); queue.pop_front()) {
    const auto& [name, initial_encoding] = queue.front();
    const std::string final_encoding = add_file(name, initial_encoding, bundle);
    const SourceDependencies dependencies =
        scan_dependencies(files_.at(name).get_text(), TextKind::Program);
    bundle.needs_input |= dependencies.reads_input;
    const fs::path directory = fs::path(name).parent_path();
    enqueue(find_files(dependencies.files, directory), kDefaultSourceEncoding);
    enqueue(find_files(dependencies.included_files, directory), final_encoding);
  }
}

std::string SourceFiles::add_file(const std::string& name, std::string_view initial_encoding,
                                  SourceBundle& bundle) {
  DecodedSource source = decode_source(name, read_file(name), initial_encoding);
  const auto cached = files_.find(name);
  if (cached == files_.end() || cached->second.get_full_text() != source.text) {
    bundle.files.emplace_back(name, source.text);
    files_.insert_or_assign(name, SourceText(name, std::move(source.text)));
  }
  return std::move(source.encoding);
}

const SourceText* SourceFiles::find(std::string_view source) const {
  const auto found =
      files_.find(source == "theory" && !theory_name_.empty() ? theory_name_ : source);
  if (found != files_.end()) return &found->second;
  return source == "goal" ? &goal_ : nullptr;
}

std::vector<const SourceText*> SourceFiles::get_files() const {
  std::vector<const SourceText*> result;
  result.reserve(files_.size());
  for (const auto& [name, file] : files_) result.push_back(&file);
  return result;
}

}  // namespace resolvent::cli
