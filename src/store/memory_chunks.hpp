#pragma once

#include <filesystem>
#include <string>

#include "model/memory.hpp"

namespace wattline {

/// The payload of a memory chunk. It holds what is new: a rank of a later chunk continues the one that has
/// the same `process`.
std::string encode_memory(const NodeMemory& news);

/// All memory chunks of a node file; empty for a run without `--memory`. Damaged chunks are skipped, of which
/// `read_node_file` warns. Throws `Error` if the file cannot be opened.
NodeMemory read_node_memory(const std::filesystem::path& path);

}  // namespace wattline
