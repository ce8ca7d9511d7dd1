#include "render/units.hpp"

#include <cmath>

#include "base/formatted.hpp"

namespace wattline {

ColumnUnit::ColumnUnit(std::string_view name, double size, double largest)
    : name_(name), size_(size), decimals_(largest / size >= 1000 ? 1 : (largest / size >= 100 ? 2 : 3)) {}

ColumnUnit ColumnUnit::joules(double largest) {
  if (largest >= 1e10) return {"GJ", 1e9, largest};
  if (largest >= 1e7) return {"MJ", 1e6, largest};
  if (largest >= 1e4) return {"kJ", 1e3, largest};
  if (largest > 0 && largest < 1) return {"mJ", 1e-3, largest};
  return {"J", 1, largest};
}

ColumnUnit ColumnUnit::seconds(double largest) {
  if (largest > 0 && largest < 1e-3) return {"us", 1e-6, largest};
  if (largest > 0 && largest < 1) return {"ms", 1e-3, largest};
  return {"s", 1, largest};
}

std::string ColumnUnit::number(std::optional<double> value) const {
  if (!value) return "-";
  const double smallest = std::pow(10.0, -decimals_);
  const double scaled = *value / size_;
  if (scaled > 0 && scaled < smallest / 2) return formatted("<{:.{}f}", smallest, decimals_);
  return formatted("{:.{}f}", std::abs(scaled) < smallest / 2 ? 0.0 : scaled, decimals_);
}

std::string ColumnUnit::with_unit(double value) const {
  return formatted("{} {}", number(value), name_);
}

std::string watts_text(std::optional<double> watts) {
  return watts ? formatted("{:.1f}", *watts) : "-";
}

std::string percent_text(std::optional<double> fraction) {
  return fraction ? formatted("{:.1f}%", *fraction * 100) : "-";
}

}  // namespace wattline
