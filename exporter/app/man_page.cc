#include "exporter/app/man_page.h"

#include <map>
#include <vector>

#include "CLI/App.hpp"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace batchsight {
namespace {

constexpr const char* kManPageStart = ".TH BATCHSIGHT 1 \"\" \"batchsight " BATCHSIGHT_VERSION R"("
.nh
.ad l
.SH NAME
batchsight \- Prometheus exporter for HPC batch schedulers
.SH SYNOPSIS
.B batchsight
.I COMMAND
.RI [ FLAG ...]
.SH DESCRIPTION
batchsight reads Slurm, Grid Engine, Torque, PBS or LSF in the background,
and serves metrics of its jobs, queues and nodes to Prometheus.
It also lists and shows jobs on the command line, writes usage reports,
and mails users a digest of what their jobs left unused.
.SH OPTIONS
)";

constexpr const char* kManPageEnd = R"(.SH EXIT STATUS
.TP
.B 1
Something failed.
.TP
.B 2
A flag, an argument or the configuration file is wrong.
.TP
.B 3
No scheduler is configured on this host.
.SH FILES
.TP
.IR /etc/default/batchsight ", " /etc/default/batchsight\-node
The flags and the environment of the systemd units.
.TP
.I /etc/batchsight/batchsight.yml
The configuration file of batchsight.service.
.TP
.I /var/lib/batchsight
The service's ledger of finished jobs, and digest.log, which records the digests sent to each person.
.SH SEE ALSO
The manual, in
.I share/doc/batchsight
under the installation prefix, such as /usr.
)";

// Text that roff prints as it is, even at the start of a line.
std::string Roff(const std::string& text) {
  return absl::StrCat(
      "\\&", absl::StrReplaceAll(text, {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"\n", " "}}));
}

std::string ManEntry(const CLI::Option& flag) {
  std::vector<std::string> names;
  for (const std::string& name : flag.get_snames()) names.push_back("-" + name);
  for (const std::string& name : flag.get_lnames()) names.push_back("--" + name);
  std::string term = absl::StrCat("\\fB", Roff(absl::StrJoin(names, ", ")));
  if (flag.get_items_expected_max() > 0)
    absl::StrAppend(&term, names.empty() ? "" : " ", "\\fI", Roff(flag.get_type_name()));
  return absl::StrCat(".TP\n", term, "\\fR\n", Roff(flag.get_description()), "\n");
}

// The flags that have no description come last, under the name of their group.
std::string ManFlags(const CLI::App& command) {
  std::string text;
  std::map<std::string, std::vector<std::string>> groups;
  for (const CLI::Option* flag : command.get_options()) {
    const bool repeats_help = command.get_parent() != nullptr && flag == command.get_help_ptr();
    if (flag->get_group().empty() || repeats_help) continue;
    if (flag->get_description().empty()) {
      groups[flag->get_group()].push_back(Roff(flag->get_name()));
    } else {
      text += ManEntry(*flag);
    }
  }
  for (const auto& [group, names] : groups)
    absl::StrAppend(&text, ".TP\n", Roff(group), "\n\\fB", absl::StrJoin(names, " "), "\\fR\n");
  return text;
}

// `first_with` maps each list of flags to the first command that has it.
std::string ManCommands(const CLI::App& parent, const std::string& prefix,
                        std::map<std::string, std::string>& first_with) {
  std::string text;
  for (const CLI::App* command : parent.get_subcommands(nullptr)) {
    const std::string name = absl::StrCat(prefix, " ", command->get_name());
    absl::StrAppend(&text, ".SS ", Roff(name), "\n", Roff(command->get_description()), ".\n");
    if (const std::string flags = ManFlags(*command); !flags.empty()) {
      const auto [first, is_new] = first_with.emplace(flags, name);
      text += is_new ? flags : absl::StrCat("It has the flags of\n.BR \"", first->second, "\" .\n");
    }
    text += ManCommands(*command, name, first_with);
  }
  return text;
}

}  // namespace

std::string ManPage(const CLI::App& program) {
  std::map<std::string, std::string> first_with;
  return absl::StrCat(kManPageStart, ManFlags(program), ".SH COMMANDS\n",
                      ManCommands(program, program.get_name(), first_with), kManPageEnd);
}

}  // namespace batchsight
