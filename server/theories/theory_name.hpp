// The names of stored theories.
#pragma once

#include "protocol/error.hpp"

namespace resolvent::server {

bool is_theory_name(std::string_view name);
// Throws protocol::Error unless is_theory_name(name).
void check_theory_name(std::string_view name);
protocol::Error make_not_found_error(std::string_view name);

}  // namespace resolvent::server
