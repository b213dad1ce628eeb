#include "scrapers/prometheus_query/evidence_reader.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_replace.h"
#include "fmt/format.h"
#include "scrapers/io/curl_client.h"
#include "scrapers/prometheus_query/reply.h"
#include "scrapers/text/status_macros.h"

namespace batchsight::prometheus_query {
namespace {

// A range must hold a sample even if the nodes are scraped only once a minute.
constexpr double kShortestRange = 61;

// In each query, $OURS stands for the matchers and $PERIOD for the range.

// The counters and the times at which they were read have to come from the same scrapes. A node
// whose cgroups cannot be read serves its last counters for a while, and so gets no time.
constexpr std::string_view kCpuQuery = R"(
max by (node, job_id) (hpc_job_node_cpu_used_seconds_total{$OURS})
or label_replace((
    max by (node) (batchsight_source_last_success_timestamp_seconds{source="cgroup",$OURS})
    or max by (node) (timestamp(hpc_job_node_cpu_used_seconds_total{$OURS})))
  unless on (node) batchsight_source_up{source="cgroup",$OURS} == 0, "figure", "read_at", "", "")
or label_replace(
  sum by (node) (max by (node, mode) (hpc_host_cpu_seconds_total{mode=~"user|nice",$OURS})),
  "figure", "user_cpu", "", ""))";

constexpr std::string_view kGpuTimeQuery = R"(
(max by (node) (
    timestamp(hpc_gpu_utilization_ratio{$OURS}) or timestamp(hpc_gpu_sm_active_ratio{$OURS}))
  unless on (node) batchsight_source_up{source="gpu",$OURS} == 0)
or (max by (node) (
    timestamp(DCGM_FI_DEV_GPU_UTIL{$OURS}) or timestamp(DCGM_FI_PROF_SM_ACTIVE{$OURS}))
  unless on (node) (hpc_gpu_utilization_ratio{$OURS} or hpc_gpu_sm_active_ratio{$OURS})))";

// The two may number a node's cards differently, so each node's come from one of them.
constexpr std::string_view kGpuJobsQuery = R"q(
max by (node, gpu, mig, job_id) (max_over_time(hpc_gpu_job_info{$OURS}[$PERIOD]))
or (max by (node, gpu, mig, job_id) (label_replace(label_replace(
    max_over_time(DCGM_FI_DEV_GPU_UTIL{hpc_job!="",$OURS}[$PERIOD])
      or max_over_time(DCGM_FI_PROF_SM_ACTIVE{hpc_job!="",$OURS}[$PERIOD]),
    "job_id", "$1", "hpc_job", "(.+)"), "mig", "$1", "GPU_I_ID", "(.+)"))
  unless on (node) hpc_gpu_info{$OURS}))q";

// Utilisation, and multiprocessor activity as the figure "activity". $OVER_TIME stands for the mean
// or the peak. Before Hopper only dcgm-exporter has activity, so beside the node role its cards and
// slices are found by UUID and GPU instance. Its utilisation of a slice is always 0.
constexpr std::string_view kGpuUseQuery = R"q(
(max by (node, gpu, mig) ($OVER_TIME(hpc_gpu_utilization_ratio{$OURS}[$PERIOD]))
  or on (node)
  max by (node, gpu) ($OVER_TIME(DCGM_FI_DEV_GPU_UTIL{GPU_I_ID="",$OURS}[$PERIOD])) / 100)
or label_replace(
  max by (node, gpu, mig) ($OVER_TIME(hpc_gpu_sm_active_ratio{$OURS}[$PERIOD]))
  or max by (node, gpu, mig) (
    max by (node, gpu, mig, UUID, GPU_I_ID) (
      label_replace(hpc_gpu_info{mig="",$OURS}, "UUID", "$1", "uuid", "(.+)")
      or label_replace(label_replace(hpc_gpu_mig_info{$OURS},
        "UUID", "$1", "card_uuid", "(.+)"), "GPU_I_ID", "$1", "gpu_instance", "(.+)"))
    * on (node, UUID, GPU_I_ID) group_left ()
    max by (node, UUID, GPU_I_ID) ($OVER_TIME(DCGM_FI_PROF_SM_ACTIVE{UUID!="",$OURS}[$PERIOD])))
  or (max by (node, gpu, mig) (label_replace(
      $OVER_TIME(DCGM_FI_PROF_SM_ACTIVE{$OURS}[$PERIOD]), "mig", "$1", "GPU_I_ID", "(.+)"))
    unless on (node) hpc_gpu_info{$OURS}),
  "figure", "activity", "", ""))q";

constexpr std::string_view kEnergyQuery = R"(
label_replace(max by (node, meter) (hpc_host_energy_joules_total{$OURS}), "figure", "joules", "", "")
or label_replace(
  max by (node, meter) (hpc_host_metered_seconds_total{$OURS}), "figure", "seconds", "", "")
or label_replace((
    max by (node) (batchsight_source_last_success_timestamp_seconds{source="energy",$OURS})
    or max by (node) (timestamp(hpc_host_energy_joules_total{$OURS})))
  and on (node) hpc_host_energy_joules_total{$OURS}, "figure", "metered_at", "", "")
or label_replace(max by (node, gpu) (hpc_gpu_energy_joules_total{$OURS})
  or on (node) max by (node, gpu) (DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION{$OURS}) / 1000,
  "figure", "card_joules", "", ""))";

struct JobFigure {
  Amount JobEvidence::*member;
  std::string_view query;
};

constexpr JobFigure kJobFigures[] = {
    {&JobEvidence::memory_used_bytes,
     "max by (node, job_id) (max_over_time(hpc_job_node_memory_used_bytes{$OURS}[$PERIOD]))"},
    {&JobEvidence::memory_cache_bytes,
     "max by (node, job_id) (max_over_time(hpc_job_node_memory_cache_bytes{$OURS}[$PERIOD]))"},
    {&JobEvidence::memory_peak_bytes,
     "max by (node, job_id) (max_over_time(hpc_job_node_memory_peak_bytes{$OURS}[$PERIOD]))"},
    {&JobEvidence::memory_limit_bytes,
     "max by (node, job_id) (hpc_job_node_memory_limit_bytes{$OURS})"},
    {&JobEvidence::oom_kills,
     "max by (node, job_id) (max_over_time(hpc_job_node_oom_kills_total{$OURS}[$PERIOD]) > 0)"},
};

constexpr std::string_view kGpuMemoryQuery = R"q(
max by (node, gpu, mig) (max_over_time(hpc_gpu_memory_used_bytes{$OURS}[$PERIOD]))
or on (node) max by (node, gpu, mig) (label_replace(
  max_over_time(DCGM_FI_DEV_FB_USED{$OURS}[$PERIOD]), "mig", "$1", "GPU_I_ID", "(.+)")) * 2^20)q";

std::string MatcherText(const Matchers& matchers) {
  std::string text;
  for (const auto& [name, value] : matchers) {
    text +=
        fmt::format("{}{}=\"{}\"", text.empty() ? "" : ",", name,
                    absl::StrReplaceAll(value, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}}));
  }
  return text;
}

class Reader {
 public:
  Reader(HttpClient& prometheus, const Matchers& matchers, double from, double time)
      : prometheus_(prometheus), matchers_(MatcherText(matchers)), reading_{from, time} {}

  absl::StatusOr<EvidenceReading> Read() && {
    RETURN_IF_ERROR(ReadJobs());
    RETURN_IF_ERROR(ReadGpus());
    RETURN_IF_ERROR(ReadEnergy());
    for (NodeEvidence& node : reading_.nodes) std::ranges::sort(node.jobs, {}, &JobEvidence::id);
    return std::move(reading_);
  }

 private:
  absl::Status ReadJobs() {
    RETURN_IF_ERROR(Ask(kCpuQuery, [&](const Sample& sample) {
      if (sample.figure == "read_at") NodeOf(sample).jobs_read_at = sample.value;
      if (sample.figure == "user_cpu") NodeOf(sample).user_cpu_seconds = sample.value;
      if (sample.figure.empty()) JobOf(sample).cpu_seconds = sample.value;
    }));
    if (reading_.nodes.empty()) return absl::OkStatus();
    for (const JobFigure& figure : kJobFigures) {
      RETURN_IF_ERROR(Ask(figure.query, [&](const Sample& sample) {
        JobOf(sample).*figure.member = sample.value;
      }));
    }
    return absl::OkStatus();
  }

  absl::Status ReadGpus() {
    bool has_gpus = false;
    RETURN_IF_ERROR(Ask(kGpuTimeQuery, [&](const Sample& sample) {
      NodeOf(sample).gpus_read_at = sample.value;
      has_gpus = true;
    }));
    if (!has_gpus) return absl::OkStatus();
    RETURN_IF_ERROR(ReadGpuUse("avg_over_time", &GpuEvidence::utilization, &GpuEvidence::activity));
    RETURN_IF_ERROR(
        ReadGpuUse("max_over_time", &GpuEvidence::peak_utilization, &GpuEvidence::peak_activity));
    RETURN_IF_ERROR(Ask(kGpuMemoryQuery, [&](const Sample& sample) {
      GpuOf(sample).peak_memory_bytes = sample.value;
    }));
    return Ask(kGpuJobsQuery,
               [&](const Sample& sample) { GpuOf(sample).jobs.emplace_back(sample.job_id); });
  }

  absl::Status ReadEnergy() {
    return Ask(kEnergyQuery, [&](const Sample& sample) {
      const auto energy = [&]() -> EnergyEvidence& {
        std::optional<EnergyEvidence>& known = NodeOf(sample).energy;
        return known ? *known : known.emplace();
      };
      if (sample.figure == "metered_at") energy().read_at = sample.value;
      if (sample.figure == "card_joules")
        energy().card_joules.emplace_back(sample.gpu, sample.value);
      const auto meter =
          static_cast<size_t>(std::ranges::find(kMeterNames, sample.meter) - kMeterNames.begin());
      if (meter >= kHostMeters) return;
      if (sample.figure == "joules") energy().meters.at(meter).joules = sample.value;
      if (sample.figure == "seconds") energy().meters.at(meter).seconds = sample.value;
    });
  }

  absl::Status ReadGpuUse(const char* over_time, Amount GpuEvidence::*utilization,
                          Amount GpuEvidence::*activity) {
    return Ask(absl::StrReplaceAll(std::string(kGpuUseQuery), {{"$OVER_TIME", over_time}}),
               [&](const Sample& sample) {
                 GpuOf(sample).*(sample.figure.empty() ? utilization : activity) = sample.value;
               });
  }

  absl::Status Ask(std::string_view form, absl::FunctionRef<void(const Sample&)> visit) {
    const double range = std::max(kShortestRange, std::ceil(reading_.time - reading_.from) + 1);
    const std::string query = absl::StrReplaceAll(
        std::string(form), {{"$OURS", matchers_}, {"$PERIOD", fmt::format("{:.0f}s", range)}});
    // Thanos and VictoriaMetrics would otherwise answer with a part, in which a job may be missing.
    const std::string path = fmt::format(
        "/api/v1/query?partial_response=false&deny_partial_response=1&time={:.3f}&query={}",
        reading_.time, EscapeForUrl(query));
    ASSIGN_OR_RETURN(HttpReply reply, prometheus_.Get({"prometheus", path}));
    ASSIGN_OR_RETURN(std::string warning, ParseReply(std::move(reply), visit));
    if (reading_.warning.empty()) reading_.warning = std::move(warning);
    return absl::OkStatus();
  }

  size_t PlaceOfNode(const Sample& sample) {
    const auto [place, is_new] = nodes_.try_emplace(ShortText(sample.node), reading_.nodes.size());
    if (is_new) reading_.nodes.push_back({std::string(sample.node)});
    return place->second;
  }

  NodeEvidence& NodeOf(const Sample& sample) { return reading_.nodes[PlaceOfNode(sample)]; }

  JobEvidence& JobOf(const Sample& sample) {
    const size_t node = PlaceOfNode(sample);
    std::vector<JobEvidence>& jobs = reading_.nodes[node].jobs;
    const auto [place, is_new] = jobs_.try_emplace({node, ShortText(sample.job_id)}, jobs.size());
    if (is_new) jobs.push_back({sample.job_id});
    return jobs[place->second];
  }

  GpuEvidence& GpuOf(const Sample& sample) {
    std::vector<GpuEvidence>& gpus = NodeOf(sample).gpus;
    const auto known = std::ranges::find_if(gpus, [&](const GpuEvidence& each) {
      return each.gpu == sample.gpu && each.mig == sample.mig;
    });
    return known != gpus.end() ? *known : gpus.emplace_back(GpuEvidence{sample.gpu, sample.mig});
  }

  HttpClient& prometheus_;
  const std::string matchers_;
  EvidenceReading reading_;
  absl::flat_hash_map<ShortText, size_t> nodes_;
  absl::flat_hash_map<std::pair<size_t, ShortText>, size_t> jobs_;
};

}  // namespace

absl::StatusOr<EvidenceReading> ReadEvidence(HttpClient& prometheus, const Matchers& matchers,
                                             double from, double time) {
  return Reader(prometheus, matchers, from, time).Read();
}

}  // namespace batchsight::prometheus_query
