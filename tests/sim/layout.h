#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/sim/catalog.h"
#include "tests/sim/dice.h"

namespace batchsight::sim {

// Hours of every day, in UTC.
struct DailyWindow {
  Seconds begin = 0;
  Seconds end = 0;

  bool Holds(Seconds time) const { return time % kDay >= begin && time % kDay < end; }
  // The start of the window that holds `time`, or else of the next one.
  Seconds Opening(Seconds time) const {
    return time - time % kDay + begin + (time % kDay >= end ? kDay : 0);
  }
};

// What keeps ordinary jobs off a node during its window.
enum class Restriction : uint8_t {
  kNone,
  kDrain,     // Running jobs may finish.
  kFailure,   // Running jobs are lost.
  kReserved,  // The node runs jobs only inside the window.
};

struct Machine {
  std::string name;
  const Hardware* hardware;
  Restriction restriction;
  DailyWindow window;
  std::string_view note;  // Why it is out, or the name of its reservation.
};

// A fixed share of some neighbouring machines, in which jobs of one kind take turns. Lanes never
// overlap, so a job can be worked out from its lane and turn alone, with no scheduler and no past.
struct Lane {
  const Work* work;
  int first_machine;
  int machines;
  int position;  // Among the `width` lanes of the same work on these machines.
  int width;
  int first_gpu;  // On each machine.
};

// All that does not change with time.
struct Layout {
  Dice dice;
  std::vector<Machine> machines;
  std::vector<Lane> lanes;
};

Layout LayOut(uint64_t seed, int nodes);

}  // namespace batchsight::sim
