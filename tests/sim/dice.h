#pragma once

#include <cstdint>

namespace batchsight::sim {

// SplitMix64. The distributions of <random> differ between standard libraries; these do not.
class Dice {
 public:
  explicit Dice(uint64_t seed) : state_(seed) {}

  // An independent sequence, which depends only on this one's position and on `key`.
  Dice For(int64_t key) const {
    return Dice(Mix(state_ ^ Mix(static_cast<uint64_t>(key) + kStep)));
  }

  // In [0, 1).
  double Fraction() { return static_cast<double>(Mix(state_ += kStep) >> 11) * 0x1p-53; }
  double Between(double low, double high) { return low + (high - low) * Fraction(); }
  bool Chance(double probability) { return Fraction() < probability; }
  int64_t Below(int64_t bound) { return static_cast<int64_t>(Fraction() * bound); }

 private:
  static constexpr uint64_t kStep = 0x9e3779b97f4a7c15;

  static uint64_t Mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint64_t state_;
};

}  // namespace batchsight::sim
