#include "analysis/memory/tune_candidates.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"

namespace wattline {
namespace {

enum class Family { any, open_mpi, mpich };

struct Known {
  Family family;
  std::string_view library;  ///< The start of the name of one that must have allocated.
  std::string_view line;
};

// Of two that save the same, the milder comes first.
// None of these stops a job from spanning nodes, since a trial on one node would not show that.
constexpr auto known = std::to_array<Known>({
    {Family::any, "libhwloc",
     "HWLOC_COMPONENTS=-opencl # hwloc lists no OpenCL devices, so MPI cannot place ranks or choose network "
     "cards by them"},
    {Family::any, "libhwloc",
     "HWLOC_PLUGINS_PATH=/nonexistent # hwloc loads no plugins, so it lists no GPUs and perhaps no network "
     "cards, and MPI cannot choose the nearest"},
    {Family::any, "libuc",
     "UCX_MM_RX_BUFS_GROW=128 # UCX takes shared receive buffers in smaller steps, so a flood of messages "
     "makes more segments"},
    {Family::any, "libuct_ib",
     "UCX_RC_RX_QUEUE_LEN=1024 # bursts of InfiniBand messages from many peers are retried sooner"},
    {Family::any, "libfabric",
     "FI_OFI_RXM_USE_SRX=1 # peers share one receive queue in libfabric's RxM, which can add latency"},
    {Family::mpich, "",
     "MPIR_CVAR_CH4_SHM_POSIX_IQUEUE_NUM_CELLS=16 # fewer messages can be in flight between the ranks of a "
     "node"},
    {Family::mpich, "libcuda", "MPIR_CVAR_ENABLE_GPU=0 # MPI calls cannot take buffers on a GPU"},
    {Family::open_mpi, "",
     "OMPI_MCA_btl_vader_segment_size=2097152 # fewer messages can be in flight between the ranks of a node"},
    {Family::open_mpi, "",
     "OMPI_MCA_btl_vader_eager_limit=1024 # messages of 1 to 4 KiB within a node wait for their receive"},
    {Family::open_mpi, "",
     "OMPI_MCA_pml=ob1 # UCX and libfabric's matching are not used, which can be much slower between nodes"},
    {Family::open_mpi, "libpmix",
     "PMIX_MCA_gds=hash # each rank keeps its own copy of the job's data, which grows with the job"},
});

bool has_library(const std::set<std::string>& libraries, std::string_view start) {
  return std::ranges::any_of(libraries, [&](const std::string& name) { return name.starts_with(start); });
}

void add_setting(Environment& settings, const std::string& word) {
  const std::size_t equals = word.find('=');
  const std::string name = word.substr(0, equals);
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (equals == std::string::npos || name.empty() || !std::ranges::all_of(name, fits) ||
      std::isdigit(static_cast<unsigned char>(name.front())) != 0)
    throw Error(formatted("{} is not a setting", quoted_name(word)), "write NAME=VALUE");
  // It could not be shown on a terminal as it is to be pasted.
  if (printable(word) != word) throw Error(formatted("the value of {} is not plain text", name));
  if (!settings.emplace(name, word.substr(equals + 1)).second)
    throw Error(formatted("{} is set twice", name));
}

}  // namespace

Candidate parse_candidate(std::string_view line) {
  Candidate candidate;
  std::string word;
  char quote = '\0';
  const auto end_word = [&] {
    if (!word.empty()) add_setting(candidate.settings, word);
    word.clear();
  };
  for (std::size_t position = 0; position < line.size(); ++position) {
    const char c = line[position];
    if (quote == '\0' && std::isspace(static_cast<unsigned char>(c)) != 0) {
      end_word();
      continue;
    }
    if (word.empty() && quote == '\0' && c == '#') {
      candidate.gives_up = trim(line.substr(position + 1));
      break;
    }
    if (quote != '\0' ? c == quote : c == '\'' || c == '"') {
      quote = quote != '\0' ? '\0' : c;
    } else {
      if (c == '\\' && quote == '\0' && position + 1 < line.size()) ++position;
      word += line[position];
    }
  }
  if (quote != '\0') throw Error("a quote is not closed");
  end_word();
  return candidate;
}

std::string settings_text(const Environment& settings) {
  std::vector<std::string> words;
  for (const auto& [name, value] : settings) words.push_back(name + '=' + shell_quoted(value));
  return join(words, " ");
}

bool is_open_mpi(const std::set<std::string>& libraries) {
  return has_library(libraries, "libopen-pal");
}

std::vector<Candidate> known_candidates(const std::set<std::string>& libraries,
                                        const Environment& environment, Warnings& warnings) {
  const Family family = is_open_mpi(libraries) ? Family::open_mpi : Family::mpich;
  std::vector<Candidate> candidates;
  for (const Known& entry : known) {
    if ((entry.family != Family::any && entry.family != family) || !has_library(libraries, entry.library))
      continue;
    Candidate candidate = parse_candidate(entry.line);
    const auto& [name, value] = *candidate.settings.begin();
    if (const auto present = environment.find(name); present == environment.end()) {
      candidates.push_back(std::move(candidate));
    } else if (present->second != value) {
      warnings.push_back(
          {"tune-already-set", formatted("{} was not tried, because {} is set; give it with --try",
                                         settings_text(candidate.settings), name)});
    }
  }
  return candidates;
}

}  // namespace wattline
