#include "formats/power/logged_series.hpp"

#include <cmath>
#include <iterator>
#include <limits>
#include <utility>

namespace wattline::formats {

const std::string& LoggedSeries::Values::reason_at(std::size_t row) const {
  return std::prev(reasons.upper_bound(row))->second;
}

void LoggedSeries::add_row(Nanos time, std::size_t line) {
  constexpr std::size_t most_remembered_ties = 16;
  const bool stalls = !times_.empty() && time <= times_.back();
  if (stalls && (time < times_.back() || stall_lines_.size() < most_remembered_ties))
    stall_lines_[rows()] = line;
  times_.push_back(time);
}

void LoggedSeries::add_value(std::size_t column, double value) {
  columns_[column].values.push_back(value);
}

void LoggedSeries::add_failure(std::size_t column, std::string_view reason) {
  auto& [values, reasons] = columns_[column];
  if (reasons.empty() || reasons.rbegin()->second != reason) reasons[values.size()] = reason;
  values.push_back(std::numeric_limits<double>::quiet_NaN());
}

std::size_t LoggedSeries::line_of_stall(std::size_t row) const {
  const auto found = stall_lines_.find(row);
  return found == stall_lines_.end() ? 0 : found->second;
}

LoggedSeries LoggedSeries::select(const std::vector<std::size_t>& chosen) const {
  LoggedSeries result(columns_.size());
  for (const std::size_t row : chosen) {
    const auto stall = stall_lines_.upper_bound(row);
    result.add_row(times_[row], stall == stall_lines_.begin() ? 0 : std::prev(stall)->second);
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const Values& from = columns_[column];
      if (std::isnan(from.values[row])) {
        result.add_failure(column, from.reason_at(row));
      } else {
        result.add_value(column, from.values[row]);
      }
    }
  }
  return result;
}

void LoggedSeries::move_into(Channel& channel, std::size_t column) {
  const Values from = std::exchange(columns_[column], {});
  channel.readings.reserve(rows());
  for (std::size_t row = 0; row < rows(); ++row) {
    if (std::isnan(from.values[row])) {
      channel.add_failure(times_[row], from.reason_at(row));
    } else {
      channel.readings.push_back({times_[row], from.values[row]});
    }
  }
}

}  // namespace wattline::formats
