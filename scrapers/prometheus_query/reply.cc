#include "scrapers/prometheus_query/reply.h"

#include <simdjson.h>

#include "fmt/format.h"
#include "scrapers/text/repair.h"
#include "scrapers/text/values.h"

namespace batchsight::prometheus_query {
namespace {

constexpr size_t kLongestQuote = 300;

std::string_view TextOf(simdjson::simdjson_result<simdjson::dom::element> element) {
  std::string_view text;
  return element.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

absl::Status Refusal(int http_status, std::string_view said) {
  const std::string message =
      fmt::format("Prometheus answered HTTP {}{}{}", http_status, said.empty() ? "" : ": ",
                  RepairText(said, kLongestQuote));
  if (http_status == 401 || http_status == 403) {
    return absl::UnauthenticatedError(message +
                                      "; give its credentials under `prometheus` in --config.file");
  }
  if (http_status == 404 || http_status / 100 == 3) {
    return absl::UnavailableError(message +
                                  "; --prometheus.url must be the address before /api/v1/query");
  }
  return absl::UnavailableError(message);
}

Sample SampleOf(simdjson::dom::object labels) {
  Sample sample;
  for (const auto [name, value] : labels) {
    std::string_view text;
    if (value.get(text) != simdjson::SUCCESS) continue;
    if (name == "node") sample.node = text;
    if (name == "job_id") sample.job_id = text;
    if (name == "gpu") sample.gpu = text;
    if (name == "mig") sample.mig = text;
    if (name == "meter") sample.meter = text;
    if (name == "figure") sample.figure = text;
  }
  return sample;
}

}  // namespace

absl::StatusOr<std::string> ParseReply(HttpReply reply,
                                       absl::FunctionRef<void(const Sample&)> visit) {
  simdjson::dom::parser parser;
  const simdjson::simdjson_result<simdjson::dom::element> root = parser.parse(reply.body);
  if (reply.status != 200 || TextOf(root["status"]) == "error")
    return Refusal(reply.status, TextOf(root["error"]));
  const auto unreadable = [] {
    return absl::DataLossError("what answers at --prometheus.url gave no whole result of a query");
  };
  simdjson::dom::array result;
  if (TextOf(root["data"]["resultType"]) != "vector" ||
      root["data"]["result"].get(result) != simdjson::SUCCESS) {
    return unreadable();
  }
  for (const simdjson::dom::element element : result) {
    simdjson::dom::object labels;
    const std::string_view text = TextOf(element["value"].at(1));
    if (element["metric"].get(labels) != simdjson::SUCCESS || text.empty()) return unreadable();
    Sample sample = SampleOf(labels);
    const Amount value = ParseCount(text);
    if (!value || sample.node.empty()) continue;
    sample.value = *value;
    visit(sample);
  }
  return RepairText(TextOf(root["warnings"].at(0)), kLongestQuote);
}

}  // namespace batchsight::prometheus_query
