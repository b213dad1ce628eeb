batchsight_library(html_report accounting output report text tracking web
  absl::statusor fmt::fmt)
batchsight_templates(html_report report_template.h)
