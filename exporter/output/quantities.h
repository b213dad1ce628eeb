#pragma once

#include <string>

// Amounts as people read them.
namespace batchsight {

// "2.1 GiB".
std::string DescribeBytes(double bytes);
// "350 Wh", or "1.25 kWh" from there on.
std::string DescribeJoules(double joules);
// "1:05:00", or "2-01:05:00" from a day on.
std::string DescribeSeconds(double seconds);

}  // namespace batchsight
