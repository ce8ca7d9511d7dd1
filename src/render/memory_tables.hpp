#pragma once

#include <optional>
#include <string>

#include "analysis/memory/job_memory.hpp"
#include "render/terminal_style.hpp"

namespace wattline {

/// Where the memory of one rank lies, or of a job's mean rank: by owner, call and library.
std::string breakdown_tables(const MemoryUse& use, const std::string& whose, const TerminalStyle& style,
                             std::size_t most_rows);

/// The largest first.
std::string rank_memory_table(const JobMemory& job, const TerminalStyle& style, std::size_t most_rows);
std::string node_memory_table(const JobMemory& job, const TerminalStyle& style, std::size_t most_rows);

/// Ranks that grew alike share a row.
std::string growth_table(std::span<const RankUse> ranks, const TerminalStyle& style, std::size_t most_rows);
std::string timeline_table(const RankUse& rank, const TerminalStyle& style, std::size_t most_rows);

/// Each job in one row.
std::string jobs_table(std::span<const JobMemory> jobs, const TerminalStyle& style, std::size_t most_rows);

}  // namespace wattline
