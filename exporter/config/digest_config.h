#pragma once

#include <cstddef>
#include <string>

#include "exporter/access/options.h"
#include "exporter/config/setting.h"
#include "exporter/mail/options.h"

namespace batchsight {

// The `digest` key. Only `batchsight digest` reads the files that it names.
struct DigestOptions {
  mail::Mailbox from;
  std::string domain;
  std::string address_file;
  Names skipped;

  // A user gets a message once the waste of any one resource reaches its threshold.
  double cpu_hours = 100;
  double gpu_hours = 10;
  double memory_gib_hours = 1000;
  size_t jobs = 3;           // Listed for each owner.
  double running_out = 0.8;  // The share of a budget or a quota from which on it is listed.

  // Each is empty for the built-in one.
  std::string subject_template;
  std::string text_template_file;
  std::string html_template_file;

  mail::TransportOptions transport;
};

DigestOptions ReadDigest(const Setting& digest);

}  // namespace batchsight
