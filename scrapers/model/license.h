#pragma once

#include <string>

#include "scrapers/model/units.h"

namespace batchsight {

struct License {
  std::string name;
  Amount total;
  Amount used;
  Amount free;
  Amount reserved;
};

}  // namespace batchsight
