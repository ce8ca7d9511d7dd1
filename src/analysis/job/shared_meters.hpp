// Each step has a recorder of its own, since a scheduler ends all of a step's processes with it. Steps that
// overlap on a node therefore read the same meters, and divide them here.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "analysis/energy/meter_shares.hpp"
#include "analysis/report/report.hpp"

namespace wattline {

/// What one step read on a node.
struct StepMeters {
  struct Used {
    std::string id;
    std::string part_of;  ///< The identity of the meter around it in the step's total.
    bool in_total = false;
    bool ran_kernels = false;
    std::optional<double> base_w;  ///< For a model: all that is not the step's own CPU time.
    EnergyCurve curve;
  };

  std::string step;
  std::string started_by;  ///< The step of the script that launched it.
  Nanos unix_offset = 0;
  std::map<std::string, Used> meters;  ///< By identity.
};

struct StepShares {
  MeterShares shares;                     ///< Empty where the step has its meters to itself.
  std::map<std::string, double> ceded_s;  ///< By meter: the other steps' share of its covered time.
  std::vector<std::string> divided;       ///< The meters in its total that it had only a part of.
  bool left_to_launches = false;          ///< At times it had no share of one, as a script has none.
};

/// The sets of two or more reports that are joined by overlapping in time.
std::vector<std::vector<std::size_t>> overlapping_parts(std::span<const Report> parts);

/// `part` is the recording's report for the same window.
StepMeters meters_of_step(const Recording& recording, Interval window, const Report& part);

/// At each moment, the steps that count a meter get equal shares of it, except that a script leaves it to the
/// steps which it launched. A GPU on which some of them ran kernels, and a part that only some of them count,
/// go to those.
std::vector<StepShares> divide_meters(const std::vector<StepMeters>& steps);

/// Completes a report that was drawn up with these shares. `alone` is the step's report without them.
void note_shares(const StepShares& shares, const Report& alone, Report& part);

}  // namespace wattline
