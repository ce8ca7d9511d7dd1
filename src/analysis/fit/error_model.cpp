#include "analysis/fit/error_model.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace wattline {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

Noise estimate_noise(const std::vector<double>& residuals, std::size_t fitted_parameters,
                     double least_noise) {
  const std::size_t block = std::clamp<std::size_t>(residuals.size() / 12, 4, 16);
  const auto rows = static_cast<double>(residuals.size());
  const double blocks = rows / static_cast<double>(block);
  const double within = dot(residuals, DriftFilter{block, 1}.applied_to(residuals));
  const double between = dot(residuals, residuals) - within;
  const double freedom = std::max(1 - static_cast<double>(fitted_parameters) / rows, 0.25);
  const double variance = std::max(within / (rows - blocks) / freedom, least_noise * least_noise);
  const double with_drift = between / blocks / freedom;
  return {variance, {block, with_drift > variance ? 1 - variance / with_drift : 0}};
}

double unexplained_changes(const std::vector<double>& residuals, const std::vector<double>& readings) {
  const auto usual_change = [](const std::vector<double>& values) {
    std::vector<double> changes(values.size() - 1);
    for (std::size_t i = 0; i < changes.size(); ++i) changes[i] = std::abs(values[i + 1] - values[i]);
    const auto upper_quartile = changes.begin() + std::ssize(changes) * 3 / 4;
    std::ranges::nth_element(changes, upper_quartile);
    return *upper_quartile;
  };
  const double left = usual_change(residuals);
  const double whole = usual_change(readings);
  return left < whole ? std::pow(left / whole, 2) : 1;
}

MatrixXd clustered_covariance(const Design& design, const std::vector<double>& residuals, const Noise& noise,
                              const MatrixXd& formal) {
  constexpr std::size_t clusters_wanted = 20;
  const std::size_t length =
      noise.filter.block * std::max<std::size_t>(design.rows() / noise.filter.block / clusters_wanted, 1);
  const std::size_t clusters = (design.rows() + length - 1) / length;
  const std::vector<double> filtered = noise.filter.applied_to(residuals);
  MatrixXd pulls(formal.rows(), static_cast<Index>(clusters));
  for (std::size_t cluster = 0; cluster < clusters; ++cluster) {
    pulls.col(static_cast<Index>(cluster)) =
        formal * transpose_times(design, filtered, cluster * length, length) / noise.variance;
  }
  const double few_clusters =
      static_cast<double>(clusters + 2) / static_cast<double>(std::max<std::size_t>(clusters - 1, 1));
  return few_clusters * pulls * pulls.transpose();
}

void cover_rivals(MatrixXd& covariance, const std::vector<RivalResponse>& rivals) {
  constexpr int most_added = 8;
  for (int added = 0; added < most_added; ++added) {
    VectorXd farthest;
    double distance = 1.05;
    for (const RivalResponse& rival : rivals) {
      const VectorXd half =
          Eigen::Map<const VectorXd>(rival.power_shifts_w.data(), std::ssize(rival.power_shifts_w)) / 2;
      const double beyond =
          (half.array().square() / covariance.diagonal().head(half.size()).array()).maxCoeff();
      if (beyond > distance) std::tie(distance, farthest) = std::pair(beyond, half);
    }
    if (farthest.size() == 0) return;
    covariance.topLeftCorner(farthest.size(), farthest.size()) += farthest * farthest.transpose();
  }
}

void add_balanced_errors(MatrixXd& covariance, double deviation, const VectorXd& weights) {
  const VectorXd shares = weights / weights.sum();
  const double variance = deviation * deviation;
  covariance.diagonal().array() += variance;
  covariance.rowwise() -= variance * shares.transpose();
  covariance.colwise() -= variance * shares;
  covariance.array() += variance * shares.squaredNorm();
}

void add_unwatched_mixture_error(MatrixXd& covariance, const FitProblem& problem,
                                 const SensorResponse& response, const MatrixXd& blind_directions,
                                 const VectorXd& seconds) {
  const Observations& observations = problem.observations;
  if (observations.is_counter || blind_directions.cols() == 0) return;
  // These readings may not show how narrow the window is.
  SensorResponse probe{std::min(response.window_s + 2 * response.lag_s, problem.prior.expected.window_s), 0,
                       0};
  const std::vector<double> ones(observations.rows.size(), 1);
  double farthest = 0;
  for (const double fraction : {0.0, 0.13, 0.29, 0.47}) {
    probe.delay_s = response.centre_s() - probe.window_s / 2 + fraction * observations.period;
    const VectorXd seen =
        transpose_times(Design(observations.rows, problem.signals, probe), ones, 0, ones.size());
    const VectorXd excess = seen / static_cast<double>(ones.size()) - seconds / seconds.sum();
    farthest = std::max(farthest, (blind_directions.transpose() * excess).norm());
  }
  const VectorXd caught = blind_directions.rowwise().squaredNorm();
  const VectorXd members = (caught.array() > 0.02 * caught.maxCoeff()).cast<double>();
  const double deviation =
      problem.power_spread_w() * std::min(farthest * seconds.sum() / members.dot(seconds), 1.0);
  covariance += deviation * deviation * members * members.transpose();
}

std::vector<std::vector<double>> draw_errors(const MatrixXd& covariance, std::size_t count,
                                             std::mt19937& random) {
  const Index size = covariance.rows();
  MatrixXd mixing = MatrixXd::Identity(size, static_cast<Index>(count));
  if (size > mixing.cols()) {
    // Signs from the generator's own bits are the same with every standard library.
    const double magnitude = 1 / std::sqrt(static_cast<double>(count));
    for (double& value : mixing.reshaped()) value = (random() & 1U) != 0 ? magnitude : -magnitude;
  }
  const Eigen::LDLT<MatrixXd> factors(covariance);
  const MatrixXd scaled = factors.vectorD().cwiseMax(0).cwiseSqrt().asDiagonal() * mixing;
  const MatrixXd errors = factors.transpositionsP().transpose() * (factors.matrixL() * scaled).eval();
  std::vector<std::vector<double>> draws;
  for (const auto& column : errors.colwise()) draws.emplace_back(column.begin(), column.end());
  return draws;
}

}  // namespace wattline
