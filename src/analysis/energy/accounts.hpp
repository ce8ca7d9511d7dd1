#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace wattline {

/// Joules by column, for everything that energy is credited to. Every row is a linear function of the
/// columns' power, so a correction to the columns applies to all rows alike.
class Accounts {
 public:
  Accounts(std::size_t activities, std::size_t rank_rows, std::size_t width)
      : activities_(activities), rank_rows_(rank_rows), width_(width), cells_(rows() * width) {}

  /// The same rows, empty, with other columns.
  Accounts with_width(std::size_t width) const { return {activities_, rank_rows_, width}; }

  std::size_t activities() const { return activities_; }
  std::size_t rows() const { return 3 * activities_ + rank_rows_ + 1; }
  std::span<double> row(std::size_t index) { return {cells_.data() + index * width_, width_}; }
  std::span<const double> row(std::size_t index) const { return {cells_.data() + index * width_, width_}; }

  auto inclusive(std::size_t activity) { return row(activity); }
  auto inclusive(std::size_t activity) const { return row(activity); }
  auto exclusive(std::size_t activity) { return row(activities_ + activity); }
  auto exclusive(std::size_t activity) const { return row(activities_ + activity); }
  /// Of the kernels that it launched and that ended after it had closed.
  auto after_close(std::size_t activity) { return row(2 * activities_ + activity); }
  auto after_close(std::size_t activity) const { return row(2 * activities_ + activity); }
  /// For a `RankTotals::first_row` plus one of `RankParts`.
  auto rank_part(std::size_t rank_row) { return row(3 * activities_ + rank_row); }
  auto rank_part(std::size_t rank_row) const { return row(3 * activities_ + rank_row); }
  auto unattributed() { return row(rows() - 1); }
  auto unattributed() const { return row(rows() - 1); }

  /// All of a column: what is exclusive, and what is unattributed.
  double total(std::size_t column) const {
    double joules = unattributed()[column];
    for (std::size_t activity = 0; activity < activities_; ++activity) joules += exclusive(activity)[column];
    return joules;
  }

 private:
  std::size_t activities_;
  std::size_t rank_rows_;
  std::size_t width_;
  std::vector<double> cells_;
};

inline double sum_of(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += value;
  return sum;
}

}  // namespace wattline
