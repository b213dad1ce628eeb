#include "exporter/digest/message_writer.h"

#include "digest_templates.h"
#include "exporter/output/template.h"
#include "exporter/output/terminal_text.h"
#include "fmt/format.h"
#include "scrapers/io/files.h"
#include "scrapers/text/status_macros.h"
#include "scrapers/text/strings.h"

namespace batchsight::digest {
namespace {

constexpr size_t kMostSiteFileBytes = size_t{64} << 20;
constexpr const char* kSubjectTemplate =
    "Your cluster summary{{#cluster}} for {{cluster}}{{/cluster}}, {{period}}";

absl::StatusOr<std::string> ReadSiteFile(const std::string& path) {
  absl::StatusOr<std::string> text = ReadWholeFile(path, kMostSiteFileBytes);
  if (!text.ok()) return absl::InvalidArgumentError(text.status().message());
  return text;
}

absl::Status CheckTemplate(const std::string& text, std::string_view origin) {
  const absl::Status status = FillTemplate(text, Json::object(), Markup::kText).status();
  if (status.ok()) return status;
  return absl::InvalidArgumentError(fmt::format("{}: {}", origin, MessageOf(status)));
}

absl::StatusOr<std::string> LoadTemplate(const std::string& path, const char* built_in) {
  if (path.empty()) return built_in;
  ASSIGN_OR_RETURN(const std::string file, ReadSiteFile(path));
  std::string_view text = file;
  TakePrefix(text, "\uFEFF");
  if (Trim(text).empty() || Contains(text, std::string_view("\0", 1)) || ValidUtf8(text) != text)
    return absl::InvalidArgumentError(path + " must hold a template, saved as UTF-8");
  RETURN_IF_ERROR(CheckTemplate(std::string(text), path));
  return std::string(text);
}

}  // namespace

absl::StatusOr<MessageWriter> MessageWriter::Open(const DigestOptions& options) {
  MessageWriter writer;
  writer.from_ = options.from;
  if (!options.address_file.empty()) {
    ASSIGN_OR_RETURN(const std::string table, ReadSiteFile(options.address_file));
    ASSIGN_OR_RETURN(writer.addresses_, ParseAddressTable(table, options.address_file));
  }
  writer.addresses_.domain = options.domain;
  writer.subject_ = options.subject_template.empty() ? kSubjectTemplate : options.subject_template;
  RETURN_IF_ERROR(CheckTemplate(writer.subject_, "digest.templates.subject"));
  ASSIGN_OR_RETURN(writer.text_, LoadTemplate(options.text_template_file, kTextTemplate));
  ASSIGN_OR_RETURN(writer.html_, LoadTemplate(options.html_template_file, kHtmlTemplate));
  return writer;
}

absl::StatusOr<mail::Message> MessageWriter::Write(const Digest& digest) const {
  mail::Message message{from_, addresses_.Of(digest.user)};
  ASSIGN_OR_RETURN(message.subject, FillTemplate(subject_, digest.values, Markup::kText));
  ASSIGN_OR_RETURN(message.text, FillTemplate(text_, digest.values, Markup::kText));
  ASSIGN_OR_RETURN(message.html, FillTemplate(html_, digest.values, Markup::kHtml));
  return message;
}

}  // namespace batchsight::digest
