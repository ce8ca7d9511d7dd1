// Holds the table of wrappers against what the installed libraries declare and export.
#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "mpi/mpi_job.hpp"

namespace wattline::test {
namespace {

using namespace testing;

/// What docs/mpi.md lists as not wrapped, in lower case and without its prefix.
constexpr const char* unwrapped =
    "(t_.*|wtime|wtick|aint_add|aint_diff|pcontrol|initialized|finalized|get_version|get_library_version|"
    "abi_.*|.*query_.*support|f_sync_reg|sizeof.*|.*_(c2f|f2c|c2f08|f082c|f2f08|f082f|toint|fromint)|"
    ".*_fn|conversion_fn_null(_c)?|delete_error_.*)(_f|_f90|_f08|_f08ts)?_*";

std::string probe_file() {
  return binary_dir() / "lib/libwattline-mpi.so";
}

std::set<std::string> functions_exported_by(const std::string& library) {
  std::set<std::string> names;
  const std::string listing = Process({"nm", "-D", "--defined-only", library}).wait().out;
  for (const auto line : split(listing, '\n')) {
    const auto words = split(line, ' ');
    if (words.size() == 3 && (words[1] == "T" || words[1] == "W")) names.emplace(words[2]);
  }
  return names;
}

struct Signature {
  std::int64_t arguments = 0;
  std::int64_t strings = 0;

  bool operator==(const Signature&) const = default;
};

std::map<std::string, Signature> table() {
  std::map<std::string, Signature> rows;
  const std::string text = read_file(source_dir() / "src/probe/mpi/functions.txt").value();
  for (const auto line : split(text, '\n')) {
    if (!line.starts_with("MPI")) continue;
    const auto words = split(line, ' ');
    const auto number = [&](std::string_view flag) {
      const auto word = std::ranges::find_if(words, [&](auto each) { return each.starts_with(flag); });
      return word == words.end() ? std::nullopt : parse_integer(word->substr(flag.size()));
    };
    const Signature row{parse_integer(words[1]).value(), number("strings=").value_or(0)};
    rows[std::string(words[0])] = row;
    if (line.find(" large") != std::string::npos)
      rows[std::string(words[0]) + "_c"] = {number("large=").value_or(row.arguments), row.strings};
  }
  return rows;
}

/// Unset unless the header declares the function, with an int as its result.
std::optional<Signature> declared(const std::string& header, const std::string& name) {
  const std::size_t start = std::min(header.find("int " + name + "("), header.find("int " + name + " ("));
  if (start == std::string::npos) return std::nullopt;
  const std::size_t open = header.find('(', start) + 1;
  const std::string list = header.substr(open, header.find(')', open) - open);
  Signature signature;
  for (const auto parameter : split(list, ',')) {
    EXPECT_THAT(std::string(parameter), Not(ContainsRegex("double|float|\\.\\.\\."))) << name;
    signature.arguments += trim(parameter) == "void" ? 0 : 1;
    // Fortran has no argv where C passes the program's.
    const bool is_argv = name.starts_with("MPI_Init") || name == "MPI_Info_create_env";
    signature.strings += parameter.find("char") != std::string::npos && !is_argv ? 1 : 0;
  }
  return signature;
}

using Coverage = MpiJob;

TEST_P(Coverage, EveryExportedFunctionIsWrappedOrOnTheList) {
  const auto wrapped = functions_exported_by(probe_file());
  const std::string program = guest("fortran_MPI_F08").empty() ? guest() : guest("fortran_MPI_F08");
  const Matcher<std::string> is_listed = MatchesRegex(std::string("p?mpix?_") + unwrapped);
  // Open MPI's second names for its Fortran binding reach the wrappers of the C functions.
  const Matcher<std::string> is_second_name = MatchesRegex("P?MPIX?_[A-Z][a-z].*_f(08)?|PMPIX?_[A-Z0-9_]*");
  const Matcher<std::string> is_mpi = MatchesRegex("(P?MPIX?|mpix?)_.*");
  int covered = 0;
  Words missed;
  for (const char* start : {"libmpi.", "libmpi_mpifh", "libmpi_usempif08", "libmpich.", "libmpichfort."}) {
    const std::string library = library_of(program, start);
    if (library.empty()) continue;
    for (const std::string& name : functions_exported_by(library)) {
      if (wrapped.contains(name)) {
        ++covered;
      } else if (is_mpi.Matches(name) && !is_listed.Matches(to_lower(name)) &&
                 !is_second_name.Matches(name)) {
        missed.push_back(name);
      }
    }
  }
  EXPECT_THAT(missed, IsEmpty());
  EXPECT_GT(covered, 700);
  RecordProperty("wrapped_symbols", covered);
}

TEST_P(Coverage, TheTableHasTheHeadersArguments) {
  const std::string header = read_file(guest("prototypes.i")).value();
  const auto exported = functions_exported_by(library_of(guest(), "libmpi"));
  int compared = 0;
  for (const auto& [name, row] : table()) {
    const auto signature = declared(header, name);
    EXPECT_TRUE(signature || !exported.contains(name)) << name;
    if (!signature) continue;
    EXPECT_EQ(row, *signature) << name;
    ++compared;
  }
  EXPECT_GT(compared, 350);
  RecordProperty("wrapped_functions", compared);
}

INSTANTIATE_TEST_SUITE_P(, Coverage, Values("openmpi", "mpich"), mpi_name);

TEST(Probe, LinksToTheCLibraryAlone) {
  const std::string listing = Process({"ldd", probe_file()}).wait().out;
  ASSERT_THAT(listing, HasSubstr("libc.so"));
  for (const auto line : split(trim(listing), '\n'))
    EXPECT_THAT(std::string(line), ContainsRegex("libc\\.|libdl\\.|libpthread\\.|ld-linux|vdso"));
}

}  // namespace
}  // namespace wattline::test
