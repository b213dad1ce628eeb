#pragma once

#include <string>

#include "exporter/config/digest_config.h"
#include "exporter/digest/addresses.h"
#include "exporter/digest/composer.h"
#include "exporter/mail/message.h"

namespace batchsight::digest {

// Turns a digest into a mail message, with the site's templates and addresses.
class MessageWriter {
 public:
  // Reads the files that `options` names. Every error is InvalidArgument.
  static absl::StatusOr<MessageWriter> Open(const DigestOptions& options);

  // `to` is empty if the user has no address.
  absl::StatusOr<mail::Message> Write(const Digest& digest) const;

 private:
  mail::Mailbox from_;
  AddressBook addresses_;
  std::string subject_;
  std::string text_;
  std::string html_;
};

}  // namespace batchsight::digest
