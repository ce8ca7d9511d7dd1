#include "analysis/fit/normal_equations.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <numeric>

namespace wattline {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

std::vector<double> DriftFilter::applied_to(std::vector<double> values) const {
  for (std::size_t first = 0; first < values.size(); first += block) {
    const auto part = std::span(values).subspan(first, std::min(block, values.size() - first));
    const double taken =
        strength * std::accumulate(part.begin(), part.end(), 0.0) / static_cast<double>(block);
    for (double& value : part) value -= taken;
  }
  return values;
}

MatrixXd gram_of(const Design& design) {
  const auto size = static_cast<Index>(design.columns());
  MatrixXd gram = MatrixXd::Zero(size, size);
  // Full rows go through a matrix product in batches, which is several times faster than entry by entry.
  MatrixXd batch = MatrixXd::Zero(size, 64);
  Index batched = 0;
  for (std::size_t index = 0; index < design.rows(); ++index) {
    const std::span<const Entry> row = design.row(index);
    if (row.size() < 32 || row.size() * 2 < design.columns()) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        double* column = gram.col(row[i].column).data();
        for (const Entry& other : row.subspan(i)) column[other.column] += double{row[i].value} * other.value;
      }
    } else {
      for (const Entry& entry : row) batch(entry.column, batched) = entry.value;
      ++batched;
    }
    if (batched == batch.cols() || (batched > 0 && index + 1 == design.rows())) {
      gram.selfadjointView<Eigen::Lower>().rankUpdate(batch);
      batch.setZero();
      batched = 0;
    }
  }
  return gram.selfadjointView<Eigen::Lower>();
}

MatrixXd block_sums(const Design& design, std::size_t block) {
  MatrixXd sums = MatrixXd::Zero(static_cast<Index>(design.columns()),
                                 static_cast<Index>((design.rows() + block - 1) / block));
  for (std::size_t index = 0; index < design.rows(); ++index) {
    for (const Entry& entry : design.row(index))
      sums(entry.column, static_cast<Index>(index / block)) += entry.value;
  }
  return sums;
}

MatrixXd filtered_gram(MatrixXd gram, const MatrixXd& sums, const DriftFilter& filter) {
  if (filter.strength <= 0) return gram;
  gram.selfadjointView<Eigen::Lower>().rankUpdate(sums, -filter.strength / static_cast<double>(filter.block));
  return gram.selfadjointView<Eigen::Lower>();
}

VectorXd transpose_times(const Design& design, std::span<const double> values, std::size_t first,
                         std::size_t count) {
  VectorXd product = VectorXd::Zero(static_cast<Index>(design.columns()));
  for (std::size_t index = first; index < std::min(first + count, design.rows()); ++index) {
    for (const Entry& entry : design.row(index)) product[entry.column] += entry.value * values[index];
  }
  return product;
}

VectorXd solve_definite(const MatrixXd& matrix, const VectorXd& right) {
  return matrix.llt().solve(right);
}

MatrixXd invert_definite(const MatrixXd& matrix) {
  return matrix.llt().solve(MatrixXd::Identity(matrix.rows(), matrix.cols()));
}

std::vector<double> residuals_of(const Design& design, std::span<const double> readings,
                                 const VectorXd& powers) {
  std::vector<double> residuals = design.times({powers.data(), static_cast<std::size_t>(powers.size())});
  std::ranges::transform(readings, residuals, residuals.begin(), std::minus());
  return residuals;
}

double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace wattline
