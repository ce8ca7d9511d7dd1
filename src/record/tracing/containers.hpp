// A program in a container reaches the recorder if it sees two folders and has the probes' variables.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/environment.hpp"
#include "record/tracing/trace_options.hpp"

namespace wattline {

struct ContainerRuntime {
  enum class Flags { apptainer, enroot, pyxis, podman, docker, bubblewrap, variables };

  std::string_view name;
  Flags flags;
  bool runs_an_image;      ///< It hides the host's files unless told otherwise.
  bool keeps_environment;  ///< By default.
};

/// Throws `Error`, listing the names.
const ContainerRuntime& container_runtime_named(std::string_view name);
std::string container_runtime_names();

/// The first runtime that the command's words start, or null.
const ContainerRuntime* container_started_by(const std::vector<std::string>& command);

/// The runtime's flags, as shell words. They name the ring folder by a shell expansion that holds in any
/// later run, unless `ring_folder` is given. Throws `Error` if the runtime cannot take the probes' path.
std::string container_flags(const ContainerRuntime& runtime, const TraceOptions& trace,
                            const Environment& environment, const std::filesystem::path& probes,
                            const std::optional<std::string>& ring_folder = std::nullopt);

/// The same for this process. Under `record` they name that run's folder, since a shell does not expand what
/// `$(...)` gives it.
std::string container_flags_here(const ContainerRuntime& runtime, const TraceOptions& trace);

/// Puts this run's folder where a word of the flags still stands for it, because the shell read the word
/// before `record` started. `outer_folder` is that of an enclosing `record`, or empty.
std::string with_ring_folder(std::string word, std::string_view ring_folder, std::string_view outer_folder);

}  // namespace wattline
