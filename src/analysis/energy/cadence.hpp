#pragma once

#include <optional>

#include "model/channel.hpp"

namespace wattline {

/// The median time between reads. Unset with fewer than two.
std::optional<Nanos> poll_interval(const Channel& channel);

/// An interval between readings is a gap if it is longer than this: 1 s or ten median intervals.
Nanos gap_threshold(const Channel& channel);

/// The time between refreshes, as the changes in the readings show it. It cannot come out shorter than the
/// poll interval. Unset where the value changes too seldom to tell.
std::optional<Nanos> observed_update_period(const Channel& channel);

/// How often the readings bring news: the observed period, else the longer of the sensor's known period and
/// the poll interval.
std::optional<Nanos> effective_update_period(const Channel& channel);

}  // namespace wattline
