#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace batchsight {

// A finished reply. It never changes, so any number of requests can share it.
struct Document {
  int status = 200;
  std::string content_type;
  std::string body;
  std::string gzip_body;  // Empty if it was not compressed.
};

using SharedDocument = std::shared_ptr<const Document>;

SharedDocument PlainText(int status, std::string body);

// Compresses once, so that requests need not.
SharedDocument Compressed(std::string_view content_type, std::string body);

// Whether the value of an Accept-Encoding header allows gzip.
bool AcceptsGzip(std::string_view header);

}  // namespace batchsight
