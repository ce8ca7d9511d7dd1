#pragma once

#include <optional>
#include <string_view>

#include "formats/power/logged_series.hpp"
#include "model/warning.hpp"

namespace wattline::formats {

struct ClockContext {
  std::string_view file;
  /// A column, or the user, says that the rows are of one device. Else equal times may mean several.
  bool one_device = false;
  /// The times are dates without a zone, which summer time may have moved.
  bool local_dates = false;
  /// The user has said how many devices there are, whatever the values look like.
  bool devices_stated = false;
};

/// Makes the times of a series rise strictly and warns of what it changed. Throws where the rows look like
/// those of several devices. Returns the usual time between rows where the result no longer shows it.
std::optional<Nanos> repair_clock(LoggedSeries& series, const ClockContext& context, Warnings& warnings);

}  // namespace wattline::formats
