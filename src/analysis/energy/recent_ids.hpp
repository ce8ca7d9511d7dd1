#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <utility>

namespace wattline {

/// A launch or a range: its id is unique in its process.
struct ProcessId {
  std::int64_t process = 0;
  std::uint32_t id = 0;

  bool operator==(const ProcessId&) const = default;
  struct Hash {
    std::size_t operator()(const ProcessId& key) const noexcept {
      return static_cast<std::size_t>(key.process) * 0x9e3779b97f4a7c15 + key.id;
    }
  };
};

/// Keeps at least the last `kept` entries and at most twice as many, so that memory does not grow with
/// events.
template <typename Value>
class RecentIds {
 public:
  explicit RecentIds(std::size_t kept) : kept_(kept) {}

  void put(const ProcessId& key, const Value& value) {
    if (newer_.size() >= kept_) {
      std::swap(older_, newer_);
      newer_.clear();
    }
    newer_[key] = value;
  }

  /// Null if it is not there.
  const Value* find(const ProcessId& key) const {
    for (const Map* map : {&newer_, &older_}) {
      if (const auto found = map->find(key); found != map->end()) return &found->second;
    }
    return nullptr;
  }

  void erase(const ProcessId& key) {
    newer_.erase(key);
    older_.erase(key);
  }

 private:
  using Map = std::unordered_map<ProcessId, Value, ProcessId::Hash>;

  std::size_t kept_;
  Map newer_;
  Map older_;
};

}  // namespace wattline
