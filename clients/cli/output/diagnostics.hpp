// Writes errors and warnings to standard error, with the source line and a caret.
#pragma once

#include <string>
#include <string_view>

#include "clients/cli/output/error_info.hpp"
#include "clients/cli/source/sources.hpp"

namespace resolvent::cli {

// Reports an error of the command itself, as opposed to one in the user's program.
void report_failure(std::string_view message);
// If `message` starts with "SOURCE:LINE:COLUMN: ", also prints that source line.
void report_warning(const SourceFiles& sources, std::string_view message);
void report_error(const SourceFiles& sources, const ErrorInfo& error);

}  // namespace resolvent::cli
