#include "scrapers/io/command.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace batchsight {
namespace {

constexpr size_t kMaxQuotedError = 400;

}  // namespace

absl::StatusOr<std::string> OutputOf(const Command& command, absl::StatusOr<CommandResult> result) {
  if (!result.ok()) return result.status();
  const std::string_view out = absl::StripAsciiWhitespace(result->out);
  const std::string_view err = absl::StripAsciiWhitespace(result->err);
  if (result->exit_code == 0 && (!out.empty() || err.empty())) return std::move(result->out);
  return absl::UnavailableError(
      absl::StrCat(command.argv.front(), " exited ", result->exit_code,
                   out.empty() ? " with no output" : "", err.empty() ? "" : ": ",
                   absl::StrReplaceAll(err.substr(0, kMaxQuotedError), {{"\n", "; "}})));
}

}  // namespace batchsight
