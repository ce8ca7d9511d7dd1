#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "model/memory.hpp"
#include "record/memory/smaps.hpp"
#include "record/tracing/ring_folder.hpp"
#include "wire/memory.hpp"

namespace wattline {

/// One process under the memory probe. What it shares is the program's to damage, so nothing in it is
/// trusted.
class WatchedRank {
 public:
  /// Maps and unlinks memory-`number`. Unset if it is missing or malformed.
  static std::optional<WatchedRank> adopt(const std::filesystem::path& folder, std::uint64_t number);

  /// Zero where the process is in another PID namespace, and so cannot be found in /proc.
  pid_t process_id() const { return process_id_; }
  /// Without its samples.
  RankMemory identity() const;
  /// It has entered MPI_Finalize or ended, so that its next sample is its last.
  bool is_done() const;

  /// Unset where it would say little more than the one before.
  std::optional<MemorySample> sample(bool with_mappings);
  MemorySample last_sample();

 private:
  wire::MemoryFile& file() const { return *static_cast<wire::MemoryFile*>(mapping_.get()); }
  bool is_alive() const;
  MemorySample sample_of(const wire::HeapFigures& figures) const;
  std::optional<std::vector<MappedRange>> take_smaps(wire::Moment moment) const;
  void learn_what_init_mapped();
  std::optional<Mappings> mappings_of(const std::optional<std::vector<MappedRange>>& ranges) const;

  std::filesystem::path folder_;
  std::uint64_t number_ = 0;
  UniqueFd descriptor_;
  Mapping mapping_;
  pid_t process_id_ = 0;
  bool knows_init_ = false;
  std::set<std::string> mpi_files_;
  std::optional<Mapped> anonymous_from_init_;
  std::optional<MemorySample> stored_;
  std::string stored_segments_;
};

}  // namespace wattline
