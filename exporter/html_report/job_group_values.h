#pragma once

#include "exporter/output/json.h"
#include "exporter/report/job_groups.h"

namespace batchsight {

// A group of jobs for a template, with names as `labels` shows them. See docs/digest.md.
Json JobGroupValues(const JobGroup& group, const Owner& owner, const LabelPolicy& labels);

}  // namespace batchsight
