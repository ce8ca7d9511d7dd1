#include <memory>

#include "app/container_flags.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/trace_flags.hpp"

namespace wattline {
namespace {

struct ContainerFlags {
  std::string runtime;
  std::string kinds = "all";
};

}  // namespace

Command add_container_flags_command(CLI::App& app) {
  const auto flags = std::make_shared<ContainerFlags>();
  CLI::App* command =
      app.add_subcommand("container-flags", "Print the flags that let record trace a program in a container");
  command->add_option("RUNTIME", flags->runtime, known_container_runtimes())->required()->type_name("");
  command->add_option("--trace", flags->kinds, "Load only the probes for these, as with record")
      ->type_name("KINDS");

  return {
      command, [flags] {
        print_result(flags_for_container(flags->runtime, trace_options_from({.kinds = flags->kinds})) + "\n");
        return exit_done;
      }};
}

}  // namespace wattline
