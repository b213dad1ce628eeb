#include "exporter/app/flag_types.h"

#include <cmath>
#include <utility>

#include "exporter/config/config.h"
#include "exporter/config/duration.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "scrapers/text/values.h"

namespace batchsight {
namespace {

constexpr double kLargestCount = 1e15;

template <typename Target>
auto SecondsSetter(Target& target) {
  return [&target](const std::string& text) {
    const absl::StatusOr<double> seconds = ParseTypedDuration(text);
    if (!seconds.ok()) return seconds.status();
    if (*seconds < kShortestInterval) return absl::InvalidArgumentError("must be at least 10ms");
    target = *seconds;
    return absl::OkStatus();
  };
}

absl::Status SetWhole(size_t& target, Amount amount, const std::string& text,
                      std::string_view what) {
  if (!amount || *amount > kLargestCount)
    return absl::InvalidArgumentError(fmt::format("\"{}\" is not a valid {}", text, what));
  target = static_cast<size_t>(*amount);
  return absl::OkStatus();
}

}  // namespace

void AddCustomFlag(CLI::App& command, const std::string& name, const std::string& type,
                   const std::string& shown_default, const std::string& help,
                   std::function<absl::Status(const std::string&)> set) {
  const auto apply = [name, set = std::move(set)](const std::string& text) {
    if (const absl::Status status = set(text); !status.ok())
      throw CLI::ValidationError(name, std::string(status.message()));
  };
  command
      .add_option_function<std::string>(
          name, apply,
          shown_default.empty() ? help : fmt::format("{} (default: {})", help, shown_default))
      ->type_name(type);
}

void AddTextFlag(CLI::App& command, const std::string& name, const std::string& type,
                 std::string& target, const std::string& help) {
  AddCustomFlag(command, name, type, target, help, [&target](const std::string& text) {
    target = text;
    return absl::OkStatus();
  });
}

void AddListFlag(CLI::App& command, const std::string& name, const std::string& type,
                 std::vector<std::string>& target, const std::string& help) {
  command.add_option(name, target, help)->type_name(type)->allow_extra_args(!name.starts_with('-'));
}

void AddChoiceFlag(CLI::App& command, const std::string& name,
                   const std::vector<std::string>& choices, std::string& target,
                   const std::string& help) {
  const std::string listed = fmt::format("{}", fmt::join(choices, "|"));
  AddCustomFlag(command, name, listed, target, help,
                [choices, listed, &target](const std::string& text) {
                  if (std::ranges::count(choices, text) == 0)
                    return absl::InvalidArgumentError(fmt::format("{} not in {}", text, listed));
                  target = text;
                  return absl::OkStatus();
                });
}

void AddSecondsFlag(CLI::App& command, const std::string& name, double& target,
                    const std::string& help) {
  constexpr double kDayLength = 86400;
  const bool is_in_days = target >= kDayLength && std::fmod(target, kDayLength) == 0;
  const std::string usual =
      is_in_days ? fmt::format("{:g}d", target / kDayLength) : fmt::format("{:g}s", target);
  AddCustomFlag(command, name, "DURATION", usual, help, SecondsSetter(target));
}

void AddSecondsFlag(CLI::App& command, const std::string& name, Amount& target,
                    const std::string& help) {
  AddCustomFlag(command, name, "DURATION", "", help, SecondsSetter(target));
}

void AddCountFlag(CLI::App& command, const std::string& name, size_t& target,
                  const std::string& help) {
  AddCustomFlag(command, name, "NUMBER", std::to_string(target), help,
                [&target](const std::string& text) {
                  return SetWhole(target, ParseCount(text), text, "number");
                });
}

void AddBytesFlag(CLI::App& command, const std::string& name, size_t& target,
                  const std::string& help) {
  AddCustomFlag(command, name, "SIZE", fmt::format("{}MiB", target >> 20), help,
                [&target](const std::string& text) {
                  return SetWhole(target, ParseBytes(text, 1), text, "size");
                });
}

void AddCollectorFlags(CLI::App& command, std::string_view source, PollOptions& options) {
  const std::string name = fmt::format("collector.{}", source);
  // Every source is on by default, and the last flag wins.
  command
      .add_flag_callback("--" + name,
                         [&options, source] { options.disabled.erase(std::string(source)); })
      ->trigger_on_parse()
      ->group("");
  command
      .add_flag_callback("--no-" + name, [&options, source] { options.disabled.emplace(source); })
      ->trigger_on_parse()
      ->group("Sources (--collector.NAME switches one on)");
}

}  // namespace batchsight
