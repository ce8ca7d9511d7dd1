#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "analysis/report/report.hpp"

namespace wattline {

/// A node's finished analysis, kept beside its file so that a report on many nodes only merges.
class SummaryCache {
 public:
  /// Make it before reading the node file, so that a summary is never keyed to a later state of that file.
  explicit SummaryCache(const std::filesystem::path& node_file);

  /// Unset where the summary is missing, damaged, or from another analysis or another state of the file.
  std::optional<Report> load() const;
  /// Does nothing where the folder cannot be written.
  void save(const Report& report) const;

 private:
  std::filesystem::path path_;
  std::string key_;
};

}  // namespace wattline
