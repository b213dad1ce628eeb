#include <curl/curl.h>

#include <array>
#include <memory>

#include "exporter/mail/transport.h"
#include "fmt/format.h"
#include "scrapers/io/curl_client.h"

namespace batchsight::mail {
namespace {

constexpr long kFirstErrorReply = 400;

size_t Upload(char* buffer, size_t size, size_t count, void* context) {
  std::string_view& unsent = *static_cast<std::string_view*>(context);
  const size_t copied = unsent.copy(buffer, size * count);
  unsent.remove_prefix(copied);
  return copied;
}

void SetSmtpServer(CURL* curl, const TransportOptions& options) {
  curl_easy_setopt(curl, CURLOPT_URL, options.smtp_url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(1000 * options.timeout));
  curl_easy_setopt(curl, CURLOPT_USE_SSL,
                   static_cast<long>(options.requires_tls ? CURLUSESSL_ALL : CURLUSESSL_NONE));
  if (options.ca_file.empty()) return TrustSystemAuthorities(curl);
  curl_easy_setopt(curl, CURLOPT_CAINFO, options.ca_file.c_str());
  curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
}

std::string_view SmtpRemedy(CURLcode code) {
  if (code == CURLE_USE_SSL_FAILED)
    return "; use a port that offers TLS, or set digest.smtp.tls to false";
  if (code == CURLE_PEER_FAILED_VERIFICATION)
    return "; see the host name in digest.smtp.url, and digest.smtp.ca_file";
  return code == CURLE_LOGIN_DENIED ? "; see digest.smtp.login_file" : "";
}

}  // namespace

Delivery SendBySmtp(const TransportOptions& options, const std::string& user,
                    const std::string& password, const Envelope& envelope) {
  using enum Delivery::Result;
  std::array<char, CURL_ERROR_SIZE> detail{};
  std::string_view unsent = envelope.message;
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> recipients(
      curl_slist_append(nullptr, fmt::format("<{}>", envelope.to).c_str()), curl_slist_free_all);
  // A connection for each message, so that libcurl never repeats one on a connection that broke.
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(),
                                                                   curl_easy_cleanup);
  CURL* curl = handle.get();
  if (curl == nullptr || !recipients) return {kUnavailable, "libcurl cannot start"};
  SetSmtpServer(curl, options);
  if (!user.empty()) {
    curl_easy_setopt(curl, CURLOPT_USERNAME, user.c_str());
    curl_easy_setopt(curl, CURLOPT_PASSWORD, password.c_str());
  }
  curl_easy_setopt(curl, CURLOPT_MAIL_FROM, fmt::format("<{}>", envelope.from).c_str());
  curl_easy_setopt(curl, CURLOPT_MAIL_RCPT, recipients.get());
  curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
  curl_easy_setopt(curl, CURLOPT_READFUNCTION, Upload);
  curl_easy_setopt(curl, CURLOPT_READDATA, &unsent);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail.data());

  const CURLcode code = curl_easy_perform(curl);
  if (code == CURLE_OK) return {};
  long reply = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply);
  const bool was_refused = reply >= kFirstErrorReply;
  if (unsent.empty() && was_refused)
    return {kRefused, fmt::format("{} refused the message with {}", options.smtp_url, reply)};
  const std::string problem =
      fmt::format("{}: {}{}", options.smtp_url,
                  detail[0] != 0 ? detail.data() : curl_easy_strerror(code), SmtpRemedy(code));
  if (unsent.empty()) return {kUnsure, problem};
  return {was_refused && code == CURLE_SEND_ERROR ? kRefused : kUnavailable, problem};
}

}  // namespace batchsight::mail
