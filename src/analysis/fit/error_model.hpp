#pragma once

#include <Eigen/Core>
#include <random>
#include <vector>

#include "analysis/fit/normal_equations.hpp"
#include "analysis/fit/response_search.hpp"

// The parts of a fit's covariance that plain least squares leaves out.
namespace wattline {

struct Noise {
  double variance = 0;  ///< Of one reading, without drift.
  DriftFilter filter;
};

/// Splits residuals into noise and drift, by their variance within and between blocks.
Noise estimate_noise(const std::vector<double>& residuals, std::size_t fitted_parameters, double least_noise);

/// See `PowerFit::unexplained_changes`. Unlike a share of variance, one large step cannot flatter it.
double unexplained_changes(const std::vector<double>& residuals, const std::vector<double>& readings);

/// The covariance that the residuals of long stretches show directly, whatever their correlation, and however
/// an activity's power drifted between stretches. `formal` is the covariance that the noise model gives.
Eigen::MatrixXd clustered_covariance(const Design& design, const std::vector<double>& residuals,
                                     const Noise& noise, const Eigen::MatrixXd& formal);

/// Widens `covariance` until two standard deviations reach the powers of every rival response.
void cover_rivals(Eigen::MatrixXd& covariance, const std::vector<RivalResponse>& rivals);

/// Adds an independent error of `deviation` to each power, less their mean by `weights`, which the total
/// fixes.
void add_balanced_errors(Eigen::MatrixXd& covariance, double deviation, const Eigen::VectorXd& weights);

/// A part-time gauge in step with the load sees the members of a blind spot in fixed proportions, which need
/// not be their shares of time, and which hang on a delay that the load cannot reveal. Their sum is then in
/// doubt too. `seconds` is how long each power applied.
void add_unwatched_mixture_error(Eigen::MatrixXd& covariance, const FitProblem& problem,
                                 const SensorResponse& response, const Eigen::MatrixXd& blind_directions,
                                 const Eigen::VectorXd& seconds);

/// See `PowerFit::draws_w`. They are exact where `count` is at least the size of the matrix.
std::vector<std::vector<double>> draw_errors(const Eigen::MatrixXd& covariance, std::size_t count,
                                             std::mt19937& random);

}  // namespace wattline
