#include "exporter/web/pages.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "exporter/polling/source_monitor.h"
#include "exporter/report/coverage.h"
#include "exporter/web/health.h"
#include "exporter/web/home_page.h"
#include "exporter/web/job_page.h"
#include "exporter/web/jobs_page.h"
#include "exporter/web/nodes_page.h"
#include "exporter/web/owner_page.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "scrapers/text/strings.h"

namespace batchsight::web {
namespace {

// The server has more threads, so that a scrape always finds one.
constexpr int kMostReaders = 60;
constexpr int kMostSlowReaders = 10;

// "users" of "/users/alice".
std::string_view FolderOf(const Visit& visit) {
  std::string_view path = visit.request.path.substr(1);
  return TakeUntil(path, '/');
}

bool IsOfOwner(const Visit& visit) {
  const std::string_view folder = FolderOf(visit);
  return !folder.empty() && folder != "jobs" && folder != "nodes" && folder != "runbooks";
}

bool ReadsLedger(const Visit& visit) {
  return IsOfOwner(visit) || visit.Query()["state"] == "finished";
}

// It may have to read each record of a long period.
bool IsSlow(const Visit& visit) {
  const Parameters query = visit.Query();
  const auto has = [&](const char* name) { return query.contains(name); };
  return ReadsLedger(visit) &&
         ((has("period") && query.at("period") == kPeriods.back().name) ||
          std::ranges::any_of(std::array{"sort", "order", "q", "node", "outcome"}, has));
}

Frame FrameOf(const Visit& visit) {
  const Viewer& viewer = visit.viewer();
  const std::string_view folder = FolderOf(visit);
  Frame frame{
      .root = visit.Root(),
      .menu = {{"Overview", visit.Root(), folder.empty()}},
      .has_search = viewer.sees_some_jobs(),
      .footer = fmt::format("As of {} · batchsight {}",
                            absl::FormatTime("%Y-%m-%d %H:%M:%S %Z", TimeOf(visit.now), visit.zone),
                            visit.health.version)};
  if (viewer.sees_some_jobs())
    frame.menu.push_back({"Jobs", visit.LinkTo("jobs"), folder == "jobs"});
  if (viewer.sees_nodes())
    frame.menu.push_back({"Nodes", visit.LinkTo("nodes"), folder == "nodes"});
  const std::string own = viewer.user().empty() ? "" : visit.labels().Shown("user", viewer.user());
  if (!own.empty()) {
    frame.menu.push_back(
        {"My usage", visit.LinkToOwner("user", own), folder == "users" && visit.Subject() == own});
  }
  return frame;
}

Notice RestrictionOf(const Viewer& viewer) {
  if (!viewer.sees_some_jobs())
    return {"Restricted.", fmt::format("{} {}", MessageOf(viewer.restriction()), kHowToSeeJobs)};
  return {"Restricted.", viewer.leads_any()
                             ? "You see your own jobs and those of the teams that you lead."
                             : "You see only your own jobs."};
}

}  // namespace

Pages::Pages() : pages_(SteadySeconds), usage_(SteadySeconds) {}

SharedDocument Pages::Make(const Visit& visit) {
  const Viewer& viewer = visit.viewer();
  const std::string_view path = visit.request.path;
  if (path == "/runbooks")
    return Render(FrameOf(visit), {.title = "Runbooks", .shows_runbooks = true});
  Content content;
  if (path == "/") {
    content = HomePage(visit);
  } else if (!viewer.sees_some_jobs()) {
    content = {.status = absl::IsPermissionDenied(viewer.restriction()) ? 403 : 503,
               .title = "This page needs to know who you are"};
  } else if (path == "/nodes") {
    content = NodesPage(visit);
  } else if (path == "/jobs") {
    if (visit.Query()["format"] == "csv") return JobsCsv(visit);
    content = JobsPage(visit);
  } else if (FolderOf(visit) == "jobs") {
    content = JobPage(visit);
  } else {
    const std::string_view folder = FolderOf(visit);
    content = OwnerPage(visit, *OwnerFieldNamed(folder.substr(0, folder.size() - 1)),
                        [&](const Period& period) {
                          std::mutex own_turn;  // The page has taken one already.
                          return usage_.Get(std::string(period.name), own_turn,
                                            [&] { return ReadUsage(visit, period); });
                        });
  }
  std::vector<Notice> notices = StalenessOf(visit);
  if (!viewer.sees_everything() && (path != "/nodes" || !viewer.sees_some_jobs()))
    notices.push_back(RestrictionOf(viewer));
  content.notices.insert(content.notices.begin(), notices.begin(), notices.end());
  return Render(FrameOf(visit), content);
}

SharedDocument Pages::Answer(const Visit& visit) {
  const int slow = IsSlow(visit) ? 1 : 0;
  const absl::Cleanup leave = [&] {
    --readers_;
    slow_readers_ -= slow;
  };
  const bool has_too_many_slow = (slow_readers_ += slow) > kMostSlowReaders && slow > 0;
  if (++readers_ > kMostReaders || has_too_many_slow)
    return PlainText(503, "Too many pages are being read. Try again.\n");
  // A reload may have changed which names are hidden, or the key that hides them.
  const LabelPolicy& labels = visit.labels();
  const std::string key =
      fmt::format("{}\n{} {} {}\n{}\n{}", visit.viewer().Key(), labels.dropped, labels.hashed,
                  labels.hashed.empty() ? "" : labels.Shown(*labels.hashed.begin(), "key"),
                  visit.request.query, visit.request.path);
  std::mutex& turn = slow > 0 ? slow_turn_ : ReadsLedger(visit) ? ledger_turn_ : live_turn_;
  return pages_.Get(key, turn, [&] { return Make(visit); });
}

SharedDocument NodeStatusPage(const Health& health, double now, std::string_view node,
                              std::string_view note) {
  Card sources = SourcesCard(health, now);
  sources.note = note;
  return Render({.root = "./", .footer = "batchsight " + health.version},
                {.title = node.empty() ? "Node role" : fmt::format("Node role on {}", node),
                 .cards = {sources}});
}

}  // namespace batchsight::web
