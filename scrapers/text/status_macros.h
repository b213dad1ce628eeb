#pragma once

#include <utility>

// Abseil leaves these two out.

#define RETURN_IF_ERROR(expression)                                    \
  do {                                                                 \
    if (auto failure_ = (expression); !failure_.ok()) return failure_; \
  } while (false)

#define BATCHSIGHT_JOIN_TOKENS(a, b) a##b
#define BATCHSIGHT_JOIN(a, b) BATCHSIGHT_JOIN_TOKENS(a, b)
#define BATCHSIGHT_ASSIGN_OR_RETURN(result, target, expression) \
  auto result = (expression);                                   \
  if (!result.ok()) return std::move(result).status();          \
  target = *std::move(result)

#define ASSIGN_OR_RETURN(target, expression) \
  BATCHSIGHT_ASSIGN_OR_RETURN(BATCHSIGHT_JOIN(result_, __LINE__), target, expression)
