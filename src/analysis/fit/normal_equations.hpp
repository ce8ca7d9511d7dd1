#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <span>
#include <vector>

#include "analysis/fit/design.hpp"

namespace wattline {

/// Treats slow drift as a random offset that each block of rows shares, by taking `strength` of each block's
/// mean out of its weight. Zero is ordinary least squares.
struct DriftFilter {
  std::size_t block = 10;
  double strength = 0;

  /// The inverse of the noise's correlation, times `values`.
  std::vector<double> applied_to(std::vector<double> values) const;
};

/// The design's transpose times itself.
Eigen::MatrixXd gram_of(const Design& design);

/// The transpose times each block's rows of ones: a column for each block.
Eigen::MatrixXd block_sums(const Design& design, std::size_t block);

/// `gram` as the filter weighs it, from the block sums for the filter's size of block.
Eigen::MatrixXd filtered_gram(Eigen::MatrixXd gram, const Eigen::MatrixXd& sums, const DriftFilter& filter);

/// The transpose times `values`, over `count` rows from `first`.
Eigen::VectorXd transpose_times(const Design& design, std::span<const double> values, std::size_t first,
                                std::size_t count);

/// The solution for a positive definite matrix, and that matrix's inverse.
Eigen::VectorXd solve_definite(const Eigen::MatrixXd& matrix, const Eigen::VectorXd& right);
Eigen::MatrixXd invert_definite(const Eigen::MatrixXd& matrix);

std::vector<double> residuals_of(const Design& design, std::span<const double> readings,
                                 const Eigen::VectorXd& powers);

double dot(std::span<const double> a, std::span<const double> b);

}  // namespace wattline
