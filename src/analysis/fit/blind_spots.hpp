#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <vector>

#include "analysis/fit/design.hpp"

namespace wattline {

/// Combinations of powers that the readings barely respond to, as when two kernels always alternate.
///
/// What little signal they give is no larger than the errors of the sensor's model, and those do not average
/// out, so the fit takes no information on them at all.
struct BlindSpots {
  Eigen::MatrixXd directions;  ///< Orthonormal columns.
  /// Sets of design columns that are caught in them and rise and fall together.
  std::vector<std::vector<std::size_t>> lookalikes;
};

BlindSpots find_blind_spots(const Design& design, const Eigen::MatrixXd& gram);

/// An orthonormal basis of the span of these columns, which must be independent.
Eigen::MatrixXd orthonormal_basis(const Eigen::MatrixXd& columns);

}  // namespace wattline
