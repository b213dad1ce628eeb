#pragma once

#include <functional>
#include <string>
#include <vector>

#include "exporter/digest/composer.h"
#include "exporter/digest/delivery_log.h"
#include "exporter/mail/message.h"
#include "exporter/mail/transport.h"

// Sends each message at most once, and keeps those that failed for a later run.
namespace batchsight::digest {

// One line of the command's output.
struct Outgoing {
  LogEntry entry;
  mail::Message message;
  std::string status = "not sent";
  std::string problem;  // Set if the command is to fail.
  std::string output;   // See mail::Delivery.
};

// Closes the entries that a crash left open, and those that have been owed for four weeks. Returns
// them, to be reported.
absl::StatusOr<std::vector<Outgoing>> CloseStaleEntries(DeliveryLog& log, double now);

// What is owed to the recipients of `current`, oldest first.
std::vector<DigestRequest> OwedRequests(const DeliveryLog& log, const DigestRequest& current);

// Drops what is owed for `request` to those who no longer get a message, such as an exempt user.
absl::Status DropNeedless(DeliveryLog& log, const DigestRequest& request,
                          const std::vector<Digest>& digests, double now);

// Sets each one's status. It fails, and stops, only if the log cannot be written.
using SendMessage = std::function<mail::Delivery(const mail::Message&)>;
absl::Status SendAll(std::vector<Outgoing>& messages, DeliveryLog& log, const SendMessage& send,
                     double now);

}  // namespace batchsight::digest
