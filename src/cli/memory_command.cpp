#include <unistd.h>

#include <memory>

#include "app/memory.hpp"
#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "render/memory_json.hpp"

namespace wattline {
namespace {

struct MemoryFlags {
  std::vector<std::string> runs;
  bool json = false;
};

int show_memory(const MemoryFlags& flags) {
  if (flags.runs.empty())
    throw Error("no run is named", "give a folder that 'wattline record --memory' wrote");
  print_result(render_memory_json(make_memory_report({.runs = {flags.runs.begin(), flags.runs.end()}})));
  return exit_done;
}

}  // namespace

Command add_memory_command(CLI::App& app) {
  const auto flags = std::make_shared<MemoryFlags>();
  CLI::App* command = app.add_subcommand("memory", "Show how much memory MPI and the program took");
  command->add_option("run", flags->runs, "Runs of 'wattline record --memory'")->type_name("RUN");
  command->add_flag("--json", flags->json, "Print one JSON document");

  return {command, [flags] { return show_memory(*flags); }};
}

}  // namespace wattline
