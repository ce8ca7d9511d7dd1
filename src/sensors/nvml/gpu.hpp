#pragma once

#include <cstdint>
#include <optional>

#include "model/meter.hpp"
#include "sensors/nvml/api.hpp"

namespace wattline::nvml {

struct Answer {
  Status status = Status::success;
  std::int64_t value = 0;

  bool ok() const { return status == Status::success; }
  /// Whether it is worth asking again.
  bool supported() const {
    return ok() || status == Status::timeout || status == Status::no_data || status == Status::not_ready;
  }
};

/// The answer in one entry of a call that ended with `call`, which succeeds if any entry was filled.
Answer answer_in(const FieldValue& entry, Status call);

/// One physical GPU. Values are in NVML's units.
struct Gpu {
  Api api;
  Handle handle = nullptr;

  Device describe(unsigned index) const;
  std::optional<Architecture> architecture() const;
  /// Whether the driver heeds the scope of a power field, or gives the GPU's power for any scope.
  bool heeds_scopes() const;

  Answer field(Field field, Scope scope = Scope::gpu) const;
  Answer energy() const;
  Answer power() const;
  Answer power_limit() const;
  Answer sm_clock() const;
  Answer memory_clock() const;
  Answer temperature() const;
  Answer memory_temperature() const;
  Answer gpu_utilisation() const;
  Answer memory_utilisation() const;
  Answer throttle_reasons() const;
};

}  // namespace wattline::nvml
