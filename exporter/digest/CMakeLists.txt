batchsight_library(digest access accounting config html_report io ledger mail model output report snapshot
  text views web
  absl::statusor absl::strings absl::time fmt::fmt)
batchsight_templates(digest digest_templates.h)
