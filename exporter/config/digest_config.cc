#include "exporter/config/digest_config.h"

#include <cmath>

#include "exporter/mail/message.h"
#include "re2/re2.h"
#include "scrapers/text/strings.h"

namespace batchsight {
namespace {

void ReadSmtp(const Setting& smtp, mail::TransportOptions& transport) {
  smtp.AllowKeys({"url", "tls", "ca_file", "login_file"});
  smtp["url"].ReadText(transport.smtp_url);
  smtp["tls"].ReadSwitch(transport.requires_tls);
  smtp["ca_file"].ReadPath(transport.ca_file);
  smtp["login_file"].ReadPath(transport.login_file);
  // The message does not quote the URL, which might hold a password.
  if (smtp.present() &&
      !RE2::FullMatch(transport.smtp_url, R"(smtps?://([-\w.]+|\[[[:xdigit:]:.]+\])(:\d+)?/?)")) {
    smtp["url"].Fail("expected smtp://HOST:PORT or smtps://HOST:PORT, with no password");
  }
  if (transport.requires_tls) return;
  if (!transport.login_file.empty()) smtp["tls"].Fail("a password is never sent without TLS");
  if (!transport.ca_file.empty() || transport.smtp_url.starts_with("smtps:"))
    smtp["tls"].Fail("false excludes ca_file and smtps://");
}

mail::TransportOptions ReadMailTransport(const Setting& digest) {
  mail::TransportOptions transport;
  ReadSmtp(digest["smtp"], transport);
  digest["sendmail"].ReadText(transport.sendmail);
  if (digest["sendmail"].present() && !transport.sendmail.starts_with('/'))
    digest["sendmail"].Fail("expected the program's path, such as /usr/sbin/sendmail");
  if (digest["sendmail"].present() && digest["smtp"].present())
    digest["sendmail"].Fail("give either smtp or sendmail");
  digest["timeout"].ReadSeconds(transport.timeout);
  if (transport.timeout < 1) digest["timeout"].Fail("must be at least 1s");
  return transport;
}

void ReadDigestAddresses(const Setting& digest, DigestOptions& options) {
  std::string from;
  digest["from"].ReadText(from);
  if (const std::optional<mail::Mailbox> sender = mail::ParseMailbox(from)) {
    options.from = *sender;
  } else if (digest["from"].present()) {
    digest["from"].Fail("expected an address, as in: Research Computing <hpc@example.org>");
  }
  digest["domain"].ReadText(options.domain);
  if (digest["domain"].present() && !mail::IsAddress("user@" + options.domain))
    digest["domain"].Fail("expected what follows the @, such as example.org");
  digest["address_file"].ReadPath(options.address_file);
  for (const Setting& item : digest["skip"].Items()) {
    std::string name;
    item.ReadText(name);
    if (name.empty() || Contains(name, ",")) item.Fail("expected names, as in [alice, bob]");
    options.skipped.insert(name);
  }
}

}  // namespace

DigestOptions ReadDigest(const Setting& digest) {
  digest.AllowKeys({"address_file", "domain", "from", "jobs", "running_out", "sendmail", "skip",
                    "smtp", "templates", "threshold", "timeout"});
  DigestOptions options{.transport = ReadMailTransport(digest)};
  ReadDigestAddresses(digest, options);

  const Setting threshold = digest["threshold"];
  threshold.AllowKeys({"cpu_hours", "gpu_hours", "memory_gib_hours"});
  threshold["cpu_hours"].ReadNumber(options.cpu_hours);
  threshold["gpu_hours"].ReadNumber(options.gpu_hours);
  threshold["memory_gib_hours"].ReadNumber(options.memory_gib_hours);
  digest["running_out"].ReadRatio(options.running_out);
  auto jobs = static_cast<double>(options.jobs);
  digest["jobs"].ReadNumber(jobs);
  if (jobs > 20 || jobs != std::floor(jobs)) {
    digest["jobs"].Fail("expected a whole number up to 20");
  } else {
    options.jobs = static_cast<size_t>(jobs);
  }

  const Setting templates = digest["templates"];
  templates.AllowKeys({"subject", "text_file", "html_file"});
  templates["subject"].ReadText(options.subject_template);
  templates["text_file"].ReadPath(options.text_template_file);
  templates["html_file"].ReadPath(options.html_template_file);
  return options;
}

}  // namespace batchsight
