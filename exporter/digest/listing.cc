#include "exporter/digest/listing.h"

#include <sys/stat.h>

#include <array>
#include <cerrno>

#include "absl/strings/ascii.h"
#include "exporter/output/table.h"
#include "exporter/report/columns.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "scrapers/io/curl_client.h"
#include "scrapers/text/status_macros.h"

namespace batchsight::digest {
namespace {

// Nothing is ever delivered to the domain .invalid.
constexpr const char* kUnknownAddress = "unknown@address.invalid";
constexpr size_t kLongestFileName = 200;

// By its place in the list where the label policy drops users.
std::string RecipientName(const std::vector<Outgoing>& messages, size_t place,
                          const LabelPolicy& labels) {
  const std::string shown = labels.Shown("user", messages[place].entry.user);
  return shown.empty() ? fmt::format("recipient-{}", place + 1) : shown;
}

std::string FirstDayOf(const Outgoing& each, absl::TimeZone zone) {
  return absl::FormatTime("%Y-%m-%d", TimeOf(each.entry.period.from), zone);
}

}  // namespace

std::string ListMessages(const std::vector<Outgoing>& messages, std::string_view format,
                         const LabelPolicy& labels, absl::TimeZone zone) {
  const bool hides_users = labels.hashed.contains("user") || labels.dropped.contains("user");
  const auto time = [&](double seconds) {
    return format == "table" ? absl::FormatTime("%Y-%m-%d %H:%M", TimeOf(seconds), zone)
                             : JsonTime(seconds, zone).get<std::string>();
  };
  std::vector<std::vector<std::string>> rows = {{"user", "address", "from", "to", "status"}};
  for (size_t i = 0; i < messages.size(); ++i) {
    const Outgoing& each = messages[i];
    rows.push_back({RecipientName(messages, i, labels), hides_users ? "" : each.message.to,
                    time(each.entry.period.from), time(each.entry.period.to), each.status});
  }
  if (format == "table") {
    for (std::string& heading : rows.front()) absl::AsciiStrToUpper(&heading);
    return messages.empty() ? "Nobody gets a message for this period.\n"
                            : AlignedTable(std::move(rows));
  }
  if (format == "csv") {
    std::string text;
    for (std::vector<std::string>& row : rows) {
      for (std::string& cell : row) cell = CsvText(cell);
      text += fmt::format("{}\n", fmt::join(row, ","));
    }
    return text;
  }
  Json list = Json::array();
  for (size_t i = 1; i < rows.size(); ++i) {
    Json& object = list.emplace_back();
    for (size_t column = 0; column < rows[i].size(); ++column) {
      if (!rows[i][column].empty()) object[rows.front()[column]] = JsonString(rows[i][column]);
    }
  }
  return JsonText({{"messages", std::move(list)}}, 2) + '\n';
}

std::vector<std::string> ListProblems(const std::vector<Outgoing>& messages,
                                      const LabelPolicy& labels, absl::TimeZone zone) {
  std::vector<std::string> lines;
  for (size_t i = 0; i < messages.size(); ++i) {
    const Outgoing& each = messages[i];
    if (each.problem.empty()) continue;
    lines.push_back(fmt::format("the digest of {} for {}: {}", FirstDayOf(each, zone),
                                RecipientName(messages, i, labels), each.problem));
    if (!each.output.empty() && !labels.HidesNames())
      lines.back() += ". It printed: " + each.output;
  }
  return lines;
}

absl::Status WriteMessageFiles(const std::vector<Outgoing>& messages,
                               const std::filesystem::path& directory, const LabelPolicy& labels,
                               double now, absl::TimeZone zone) {
  if (mkdir(directory.c_str(), 0700) != 0 && errno != EEXIST)
    return absl::FailedPreconditionError(absl::ErrnoToStatus(errno, directory.string()).message());
  for (size_t i = 0; i < messages.size(); ++i) {
    mail::Message message = messages[i].message;
    if (message.to.empty()) message.to = kUnknownAddress;
    if (message.from.address.empty()) message.from.address = kUnknownAddress;
    const std::string name = EscapeForUrl(RecipientName(messages, i, labels));
    RETURN_IF_ERROR(
        ReplacePrivateFile(directory / fmt::format("{}-{}.eml", FirstDayOf(messages[i], zone),
                                                   name.substr(0, kLongestFileName)),
                           mail::Serialize(message, TimeOf(now), zone)));
  }
  return absl::OkStatus();
}

}  // namespace batchsight::digest
