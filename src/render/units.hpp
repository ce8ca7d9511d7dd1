#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace wattline {

/// Shows the figures of one column in one unit, chosen to suit the largest.
class ColumnUnit {
 public:
  static ColumnUnit joules(double largest);
  static ColumnUnit seconds(double largest);

  std::string_view name() const { return name_; }
  /// "-" for an unknown value, and "<0.001" for one that would be rounded to nothing.
  std::string number(std::optional<double> value) const;
  /// "12.3 kJ"
  std::string with_unit(double value) const;

 private:
  ColumnUnit(std::string_view name, double size, double largest);

  std::string_view name_;
  double size_;
  int decimals_;
};

/// To one decimal; "-" where unknown.
std::string watts_text(std::optional<double> watts);
std::string percent_text(std::optional<double> fraction);

}  // namespace wattline
