#include "server/persistence/program_part_cache.hpp"

#include "server/store/digest.hpp"

namespace resolvent::server {

Part ProgramPartCache::save(const Program& program, std::string_view name_suffix) {
  {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(program.layer().get());
    if (found != entries_.end()) return found->second.part;
  }
  auto bytes = std::make_shared<const std::string>(save_program(program));
  Part part{"program/" + digest(*bytes) + std::string(name_suffix), std::move(bytes)};
  add(program, part);
  return part;
}

std::optional<Program> ProgramPartCache::find(std::string_view part_name) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_by_name_.find(part_name);
  if (found == entries_by_name_.end()) return std::nullopt;
  found->second->last_use = Clock::now();
  return found->second->program;
}

Program ProgramPartCache::restore(const Part& part, const Program& parent) {
  if (std::optional<Program> cached = find(part.name)) return std::move(*cached);
  Program program = restore_program(get_part_bytes(part), parent, &budget_);
  add(program, part);
  return program;
}

void ProgramPartCache::add(const Program& program, const Part& part) {
  Entry entry{program, part, Charge(budget_), Clock::now()};
  entry.charge.set(part.bytes->size());
  const std::lock_guard lock(mutex_);
  const auto [position, is_new] = entries_.try_emplace(program.layer().get(), std::move(entry));
  if (is_new) entries_by_name_.emplace(part.name, &position->second);
}

std::vector<Program> ProgramPartCache::remove_unused(Clock::duration idle_time) {
  const Clock::time_point now = Clock::now();
  std::vector<Program> unused;
  const std::lock_guard lock(mutex_);
  for (auto position = entries_by_name_.begin(); position != entries_by_name_.end();) {
    const Entry& entry = *position->second;
    if (entry.program.layer().use_count() > 1 || now - entry.last_use < idle_time) {
      ++position;
      continue;
    }
    unused.push_back(entry.program);
    entries_.erase(unused.back().layer().get());
    position = entries_by_name_.erase(position);
  }
  return unused;
}

}  // namespace resolvent::server
