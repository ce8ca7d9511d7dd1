#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace wattline {

struct JobSize {
  double ranks = 1;
  double per_node = 1;

  auto operator<=>(const JobSize&) const = default;
};

struct Measured {
  JobSize size;
  double bytes = 0;
};

enum class Cause : std::uint8_t { ranks, ranks_per_node };
enum class Shape : std::uint8_t { linear, logarithmic, square_root, inverse, quadratic };
std::string_view name_of(Cause cause);
std::string_view name_of(Shape shape);

struct Term {
  Shape shape = Shape::linear;
  Cause cause = Cause::ranks;
  double bytes = 0;  ///< Per rank, per doubling and so on. Never negative.

  double unscaled(JobSize size) const;
};

/// A constant and up to two terms.
struct Law {
  double constant = 0;
  std::vector<Term> terms;

  double at(JobSize size) const;
};

struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

/// What a set of job sizes can show.
struct SizeSpread {
  explicit SizeSpread(std::span<const Measured> points);

  std::size_t sizes = 0;
  bool ranks_vary = false;
  bool per_node_varies = false;
  bool separates_causes = false;  ///< Both vary, and not in step.
};

/// All laws that the points leave open, and the simplest that fits.
class LawFit {
 public:
  /// `likely` wins where the points cannot tell the causes apart. There must be a point.
  LawFit(std::span<const Measured> points, Cause likely);

  const Law& law() const { return chosen_; }
  /// The interval spans the 95% prediction intervals of all open laws.
  Estimate at(JobSize size) const;

  /// A law with what its prediction interval needs.
  struct Candidate {
    Law law;
    double squares = 0;  ///< Of its residuals.
    std::array<double, 2> means{};
    std::array<double, 3> inverse{};  ///< Of the terms' centred products: xx, xy and yy.
    bool is_only_a_bound = false;     ///< It has as many parameters as there are sizes, so it fits anything.
  };

 private:
  SizeSpread spread_;
  JobSize first_size_;
  double points_;
  double mean_;
  Law chosen_;
  std::vector<Candidate> open_;
  double scatter_ = 0;  ///< Half of one new run's 95% interval.
};

}  // namespace wattline
