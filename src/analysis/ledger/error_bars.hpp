#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "analysis/ledger/second_pass.hpp"

namespace wattline {

struct ErrorBar {
  double half_width_j = 0;  ///< Of a 95% interval.
  bool is_fitted = false;   ///< It rests on the sensor's model, rather than on the readings alone.
};

/// Finds how far an activity's energy may be off.
class ErrorBars {
 public:
  /// The arguments must outlive this object.
  ErrorBars(const NodeMeters& node, const FirstPass& first, const SourceFits& fits,
            const std::optional<SecondPass>& second);

  ErrorBar of_inclusive(std::size_t activity) const;
  /// For the sum of the members' exclusive energy.
  double of_group(std::span<const std::size_t> members) const;

 private:
  /// What limits plain integration on one source.
  struct Limits {
    double blur_s = 0;
    double range_w = 0;
    double peak_w = 0;
    /// Variance, per second of a region, from the time that a gauge does not watch.
    double unwatched_j2_per_s = 0;
    /// The same for what varies from call to call under a fit.
    double unmodelled_j2_per_s = 0;
  };

  struct Parts {
    double integrated_j = 0;        ///< The half-width if every source is integrated.
    double unfitted_j = 0;          ///< Its part from the sources without a model of the activity.
    double variation_j2 = 0;        ///< The variance around the models.
    double modelled_s = 0;          ///< Time under a model, summed over sources.
    double modelled_blurred_s = 0;  ///< Of that, in calls whose edges matter.
    double modelled_brief_s = 0;    ///< In calls that only the model can measure.
    double modelled_short_s = 0;
  };

  void add_parts(std::size_t activity, Parts& parts) const;
  double fitted_half_width(const Parts& parts, std::span<const double> draws_row) const;

  const FirstPass& first_;
  const SourceFits& fits_;
  const std::optional<SecondPass>& second_;
  std::vector<Limits> limits_;
};

}  // namespace wattline
