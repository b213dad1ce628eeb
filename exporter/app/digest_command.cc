#include "exporter/app/digest_command.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <iostream>

#include "exporter/accounting/cursor_store.h"
#include "exporter/app/ledger_access.h"
#include "exporter/app/progress_line.h"
#include "exporter/app/report_flags.h"
#include "exporter/app/site_facts.h"
#include "exporter/config/login_file.h"
#include "exporter/digest/listing.h"
#include "exporter/digest/message_writer.h"
#include "exporter/digest/period.h"
#include "exporter/ledger/schema.h"
#include "exporter/mail/message.h"
#include "exporter/mail/transport.h"
#include "scrapers/text/status_macros.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

struct DigestFlags {
  ReportFlags report;
  std::string period = "week";
  std::string output;
  bool all = false;
  bool sends = false;
};

absl::StatusOr<digest::DigestRequest> DigestRequestOf(const DigestFlags& flags, double now) {
  const ReportRequest& report = flags.report.request;
  if (std::ranges::count(report.by, kByJob) > 0)
    return absl::InvalidArgumentError(
        "a digest has no --by job; digest.jobs sets how many it lists");
  const auto unit =
      flags.period == "week" ? digest::CalendarUnit::kWeek : digest::CalendarUnit::kMonth;
  ASSIGN_OR_RETURN(const Period period,
                   digest::DigestPeriod(report.from, report.to, unit, now, report.zone));
  // Nobody could be sent the rest of it later.
  if (flags.sends && period.to > now)
    return absl::InvalidArgumentError("--send needs a period that has ended");
  digest::DigestRequest request{period, report.match, report.by, {}, flags.all};
  if (!request.match.user.empty()) request.only = {std::exchange(request.match.user, "")};
  return request;
}

absl::StatusOr<digest::SendMessage> MailSenderOf(const Config& config) {
  const DigestOptions& options = config.digest;
  const mail::TransportOptions& transport = options.transport;
  if (options.from.address.empty() || (options.domain.empty() && options.address_file.empty()) ||
      (transport.smtp_url.empty() && transport.sendmail.empty())) {
    return absl::InvalidArgumentError(
        "--send needs these under `digest` in --config.file: from; domain or address_file; smtp or "
        "sendmail");
  }
  if (config.accounting.storage_path.empty())
    return absl::InvalidArgumentError(
        "--send needs --storage.path, to note who has had which period");
  Login login;
  if (!transport.login_file.empty()) {
    ASSIGN_OR_RETURN(login, ReadLoginFile(transport.login_file));
  }
  return digest::SendMessage([transport, login](const mail::Message& message) {
    const std::string text = mail::Serialize(message, absl::Now(), SystemClock().Zone());
    const mail::Envelope envelope{message.from.address, message.to, text};
    return transport.sendmail.empty()
               ? mail::SendBySmtp(transport, login.user, login.password, envelope)
               : mail::SendBySendmail(transport, envelope);
  });
}

// One run of the command. Every message is made before the first is sent, so that a slow mail
// server does not keep the ledger open.
class DigestRun {
 public:
  DigestRun(Config config, const DigestFlags& flags) : config_(std::move(config)), flags_(flags) {}

  absl::Status Run() {
    ASSIGN_OR_RETURN(const digest::DigestRequest current, DigestRequestOf(flags_, now_));
    ASSIGN_OR_RETURN(given_, GivenTermsOf(config_, flags_.report));
    ASSIGN_OR_RETURN(writer_, digest::MessageWriter::Open(config_.digest));
    digest::SendMessage send;
    if (flags_.sends) {
      ASSIGN_OR_RETURN(send, MailSenderOf(config_));
      ASSIGN_OR_RETURN(log_, digest::DeliveryLog::Open(config_.accounting.storage_path));
      requests_ = digest::OwedRequests(*log_, current);
    }
    requests_.push_back(current);
    RETURN_IF_ERROR(ReadAndCompose());
    if (!flags_.output.empty())
      RETURN_IF_ERROR(digest::WriteMessageFiles(messages_, flags_.output, labels_, now_, zone_));
    if (flags_.sends) first_error_.Update(Send(send));
    return PrintOutcome();
  }

 private:
  absl::Status ReadAndCompose() {
    const bool has_ledger = HasLedger(config_);
    if (has_ledger && config_.scheduler.empty()) {
      std::string scheduler;
      RETURN_IF_ERROR(UseKeptLedger(config_, [&](const ReadTransaction& transaction) {
        scheduler = RecallText(transaction.database, "scheduler");
        return absl::OkStatus();
      }));
      config_.scheduler = scheduler;
    }
    ReachBackTo(std::min(requests_.front().period.from, requests_.back().period.from), config_);
    ASSIGN_OR_RETURN(const auto cluster, Cluster::Open(config_, Purpose::kHistory));
    const digest::SiteFacts site = AskForSiteFacts(*cluster, config_);
    const auto compose = [&](const ReadTransaction& transaction) {
      return Compose(transaction, site);
    };
    return has_ledger ? UseKeptLedger(config_, compose) : ImportAndUse(*cluster, compose);
  }

  absl::Status Compose(const ReadTransaction& transaction, const digest::SiteFacts& site) {
    Terms terms = TermsOf(transaction.database, given_);
    if (terms.cluster.empty()) terms.cluster = config_.cluster;
    labels_ = terms.labels;
    const digest::Composer composer(transaction, config_, terms, site, zone_);
    for (const digest::DigestRequest& request : requests_) {
      // A database says how far it has been read. A quiet file cannot.
      if (flags_.sends && LoadQueryCursor(transaction.database) &&
          SpanOf(transaction).to < request.period.to) {
        first_error_.Update(absl::FailedPreconditionError(
            "the ledger has not reached the end of the period; see whether `serve` is running"));
        continue;
      }
      ProgressLine progress("Adding up");
      const auto digests = composer.Compose(request, [&](double part) { progress.Show(part); });
      RETURN_IF_ERROR(transaction.database.status());
      first_error_.Update(digests.status());
      if (!digests.ok()) continue;
      if (&request != &requests_.back())
        RETURN_IF_ERROR(digest::DropNeedless(*log_, request, *digests, now_));
      for (const digest::Digest& each : *digests) RETURN_IF_ERROR(AddMessage(each, request));
    }
    return absl::OkStatus();
  }

  absl::Status AddMessage(const digest::Digest& composed, const digest::DigestRequest& request) {
    const bool is_retried = std::ranges::any_of(messages_, [&](const digest::Outgoing& each) {
      return each.entry.period == request.period && each.entry.user == composed.user;
    });
    if (is_retried) return absl::OkStatus();
    ASSIGN_OR_RETURN(mail::Message message, writer_.Write(composed));
    messages_.push_back({{composed.user, request.period, request.match}, std::move(message)});
    if (messages_.back().message.to.empty()) messages_.back().status = "no address";
    return absl::OkStatus();
  }

  absl::Status Send(const digest::SendMessage& send) {
    std::signal(SIGPIPE, SIG_IGN);
    RETURN_IF_ERROR(digest::SendAll(messages_, *log_, send, now_));
    // Last, so that a message is given up only after one more try.
    ASSIGN_OR_RETURN(const auto closed, digest::CloseStaleEntries(*log_, now_));
    for (const digest::Outgoing& stale : closed) {
      std::erase_if(messages_, [&](const digest::Outgoing& each) {
        return each.entry.period == stale.entry.period && each.entry.user == stale.entry.user;
      });
      messages_.push_back(stale);
    }
    return absl::OkStatus();
  }

  absl::Status PrintOutcome() {
    if (first_error_.ok() || !messages_.empty())
      std::cout << digest::ListMessages(messages_, flags_.report.format, labels_, zone_);
    RETURN_IF_ERROR(Flushed());
    const auto unaddressed = std::ranges::count(messages_, "no address", &digest::Outgoing::status);
    if (unaddressed > 0)
      spdlog::warn("recipients with no address: {}; see digest.domain and digest.address_file",
                   unaddressed);
    const std::vector<std::string> problems = digest::ListProblems(messages_, labels_, zone_);
    for (const std::string& problem : problems) spdlog::error("{}", problem);
    RETURN_IF_ERROR(first_error_);
    if (problems.empty()) return absl::OkStatus();
    return absl::UnavailableError(
        fmt::format("deliveries that failed or are unsure: {}", problems.size()));
  }

  Config config_;
  const DigestFlags& flags_;
  const absl::TimeZone zone_ = SystemClock().Zone();
  const double now_ = UnixSeconds(SystemClock());
  GivenTerms given_;
  digest::MessageWriter writer_;
  std::optional<digest::DeliveryLog> log_;
  std::vector<digest::DigestRequest> requests_;  // Those that are owed, and then the flags' own.
  LabelPolicy labels_;
  std::vector<digest::Outgoing> messages_;
  absl::Status first_error_;  // The first that leaves other messages worth sending.
};

}  // namespace

void AddDigestSubcommand(Program& program, Config& config) {
  const auto flags = std::make_shared<DigestFlags>();
  CLI::App& command = AddSubcommand(
      program, "digest", "Email users and group leaders a summary of what their jobs left unused",
      config, [=](const Config& read) { return ExitCodeOf(DigestRun(read, *flags).Run()); });
  command.add_flag("--send", flags->sends, "Send the messages (default: only list them)");
  AddTextFlag(command, "--output", "DIR", flags->output, "Write each message as an .eml file");
  command.add_flag("--all", flags->all, "Also write to users whose waste is below the threshold");
  AddChoiceFlag(command, "--period", {"week", "month"}, flags->period,
                "Cover the last whole calendar week or month, if --from is not given");
  AddExternalUrlFlag(command, config);
  AddReportFlags(command, {"table", "csv", "json"}, flags->report, config);
  command.get_option("--by")->default_str("")->description(
      "Add a table to each message, grouped by owner labels, and by day or month (default: only "
      "leaders get a table, by user)");
  command.get_option("--from")
      ->description("Start of the period, in local time (default: see --period)")
      ->excludes("--period");
  command.get_option("--to")->description(
      "End of the period, not included (default with --from: today)");
  command.get_option("--format")->description("The format of the list of messages");
  command.get_option("--user")->description("Write only to this person");
}

}  // namespace batchsight
