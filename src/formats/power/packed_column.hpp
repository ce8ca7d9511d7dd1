#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/time.hpp"

namespace wattline::formats {

/// Times or values, kept exactly but mostly in two bytes each: as the step from the one before, in
/// milliseconds or hundredths. They can only be read in order.
template <typename Value>
class PackedColumn {
 public:
  class Cursor {
   public:
    explicit Cursor(const PackedColumn& column)
        : step_(column.steps_.data()), escape_(column.escapes_.data()) {}

    Value next() {
      const std::int16_t step = *step_++;
      if (step == missing) return std::numeric_limits<Value>::quiet_NaN();
      if (step != escaped) return value_of(ticks_ += step);
      ticks_ = ticks_of(*escape_);
      return *escape_++;
    }

   private:
    const std::int16_t* step_;
    const Value* escape_;
    std::int64_t ticks_ = 0;
  };

  void push_back(Value value) {
    if constexpr (std::is_floating_point_v<Value>) {
      if (std::isnan(value)) return steps_.push_back(missing);
    }
    const std::int64_t ticks = ticks_of(value);
    if (value_of(ticks) == value) return push_ticks(ticks);
    ticks_ = ticks;
    steps_.push_back(escaped);
    escapes_.push_back(value);
  }

  /// The same for so many milliseconds, or so many hundredths below 10^14.
  void push_ticks(std::int64_t ticks) {
    const std::int64_t step = ticks - std::exchange(ticks_, ticks);
    if (is_short(step)) return steps_.push_back(static_cast<std::int16_t>(step));
    steps_.push_back(escaped);
    escapes_.push_back(value_of(ticks));
  }

  std::size_t size() const { return steps_.size(); }

  /// The first values, or all.
  std::vector<Value> unpacked(std::size_t most = std::numeric_limits<std::size_t>::max()) const {
    std::vector<Value> values(std::min(most, size()));
    Cursor cursor(*this);
    for (Value& value : values) value = cursor.next();
    return values;
  }

 private:
  static constexpr std::int16_t escaped = std::numeric_limits<std::int16_t>::min();
  static constexpr std::int16_t missing = escaped + 1;

  static bool is_short(std::int64_t step) { return step > missing && step < -missing; }
  static std::int64_t ticks_of(Nanos time) { return time / millisecond; }
  static std::int64_t ticks_of(double value) {
    return value >= 0 && value < 1e12 ? static_cast<std::int64_t>(value * 1000 + 5) / 10 : 0;
  }
  static Value value_of(std::int64_t ticks) {
    return std::is_floating_point_v<Value> ? static_cast<Value>(ticks) / 100
                                           : static_cast<Value>(ticks * millisecond);
  }

  std::vector<std::int16_t> steps_;
  std::vector<Value> escapes_;
  std::int64_t ticks_ = 0;
};

using PackedTimes = PackedColumn<Nanos>;
using PackedValues = PackedColumn<double>;

}  // namespace wattline::formats
