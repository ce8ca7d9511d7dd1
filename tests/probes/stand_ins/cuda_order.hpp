#pragma once

namespace wattline::stand_in {

/// The devices in CUDA's order, as digits. Device 2 has the UUID GPU-22222222-2222-2222-2222-222222222222.
inline constexpr const char* cuda_order_variable = "WATTLINE_STAND_IN_CUDA_ORDER";

}  // namespace wattline::stand_in
