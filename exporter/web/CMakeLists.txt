batchsight_library(web accounting api http io metrics model output polling report snapshot
  text views
  absl::cleanup absl::statusor absl::strings absl::time fmt::fmt mustache OpenSSL::Crypto)
batchsight_templates(web page_templates.h)
