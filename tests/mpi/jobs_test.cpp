#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/files.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "mpi/local_mpi.hpp"
#include "mpi/mpi_job.hpp"

namespace wattline::test {
namespace {

using namespace testing;
using nlohmann::json;

constexpr double node_w = 100;

/// Keeps a package's counter rising at `node_w` for as long as the thread lives.
std::jthread live_meter(const Scratch& scratch) {
  const std::filesystem::path zone = "root/sys/class/powercap/intel-rapl:0";
  scratch.write(zone / "name", "package-0\n");
  scratch.write(zone / "max_energy_range_uj", "262143328850\n");
  return std::jthread([path = scratch.write(zone / "energy_uj", "0\n")](const std::stop_token& stop) {
    const UniqueFd counter(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    for (const Nanos start = monotonic_now(); !stop.stop_requested(); ::usleep(1000)) {
      const std::string text = formatted("{:<12.0f}\n", to_seconds(monotonic_now() - start) * node_w * 1e6);
      EXPECT_EQ(::pwrite(counter.get(), text.data(), text.size(), 0), std::ssize(text));
    }
  });
}

Calls barrier_job(std::int64_t ranks) {
  return {{"MPI_Init", ranks}, {"MPI_Comm_rank", ranks}, {"MPI_Barrier", 5 * ranks}, {"MPI_Finalize", ranks}};
}

class Job : public MpiJob {
 protected:
  void expect_the_late_rank_to_cost_the_others(const Words& launch) {
    const std::jthread meter = live_meter(scratch);
    const json waits = json::parse(run_and_report(launch + Words{guest(), "late"}));
    const double total = report["energy_j"];
    EXPECT_EQ(report["origin"], "measured");
    EXPECT_NEAR(total, node_w * report["duration_s"].get<double>(), 0.1 * total);
    EXPECT_THAT(tracing_warnings(), IsEmpty());
    ASSERT_THAT(ranks(), ElementsAre(0, 1, 2, 3));

    double shares = 0;
    for (const json& rank : report["ranks"]) {
      shares += rank["energy_j"].get<double>();
      const double waited = waits.at(rank["rank"].get<int>());
      const json barrier = barrier_of(rank);
      EXPECT_NEAR(barrier["time_s"].get<double>(), waited, 0.05) << rank;
      EXPECT_NEAR(barrier["energy_j"].get<double>(), waited * node_w / 4, 4) << rank;
      EXPECT_GE(rank["wait_time_s"], barrier["time_s"]);
      EXPECT_GE(rank["wait_energy_j"], barrier["energy_j"]);
      EXPECT_EQ(waited > waits[3].get<double>() + 0.5, rank["rank"] != 3);
    }
    EXPECT_NEAR(shares, total, 1e-6 * total);
    const json imbalance = report["waiting"]["imbalance"];
    EXPECT_EQ(imbalance["latest_rank"], 3);
    EXPECT_NEAR(imbalance["energy_j"].get<double>(), 0.75 * node_w, 0.3 * node_w);
  }

  static json barrier_of(const json& rank) {
    for (const json& wait : rank["waits"]) {
      if (wait["call"] == "MPI_Barrier") return wait;
    }
    return nullptr;
  }

  /// One rank, with a launcher around its `record`.
  Words alone(const Words& command) const { return mpirun(1) + record() + command; }
};

TEST_P(Job, WithRecordInEachRankShowsTheLateOne) {
  expect_the_late_rank_to_cost_the_others(mpirun(4) + record());
}

TEST_P(Job, WithRecordAroundTheLauncherShowsTheLateOne) {
  expect_the_late_rank_to_cost_the_others(record() + mpirun(4));
}

TEST_P(Job, BehindAScriptHasMpisOwnRanksWhateverTheVariablesSay) {
  // The first of the variables that give a rank, which neither library reads.
  const auto script = scratch.write("job.sh", "export OMPI_COMM_WORLD_RANK=9\nls >/dev/null\n\"$@\"\n");
  run_and_report(record() + mpirun(2) + Words{"sh", script, guest(), "barriers"});
  EXPECT_EQ(calls(), barrier_job(2));
  EXPECT_THAT(ranks(), ElementsAre(0, 1));
  EXPECT_THAT(tracing_warnings(), IsEmpty());
}

TEST_P(Job, InEachFortranBindingCountsACallOnceUnderItsCName) {
  if (guest("fortran_MPI").empty()) GTEST_SKIP() << "there is no Fortran compiler";
  for (const char* program : {"fortran_MPIF_H", "fortran_MPI", "fortran_MPI_F08"}) {
    SCOPED_TRACE(program);
    EXPECT_EQ(run_and_report(mpirun(2) + record() + Words{guest(program)}), "81 everyone 4 T\n");
    Calls expected{{"MPI_Barrier", 6}};
    for (const char* call : {"Init", "Comm_rank", "Sendrecv", "Allreduce", "Comm_set_name", "Comm_get_name",
                             "Pack_external", "Finalize"})
      expected[std::string("MPI_") + call] = 2;
    EXPECT_EQ(calls(), expected);
    EXPECT_THAT(ranks(), ElementsAre(0, 1));
  }
}

TEST_P(Job, InPythonIsTraced) {
  // The name under which the wheel looks for MPICH, which Debian changes.
  create_symlink(library_of(guest(), "libmpi"), scratch / "libmpi.so.12");
  const Environment python{{"LD_LIBRARY_PATH", scratch.path()},
                           {"PYTHONPATH", source_dir() / ".deps/mpi4py"},
                           {"PYTHONDONTWRITEBYTECODE", "1"},
                           {"MPI4PY_MPIABI", GetParam()}};
  if (run({"python3", "-c", "import mpi4py"}, python).status != 0) GTEST_SKIP() << "mpi4py is not installed";
  // The wheel tests for MPI 4 by weak references, and has other ways for Info.get and large counts without
  // it.
  const std::string program =
      "from mpi4py import MPI\n"
      "world, info, data = MPI.COMM_WORLD, MPI.Info.Create(), bytearray([MPI.COMM_WORLD.rank + 1])\n"
      "info['key'] = 'value'\n"
      "world.Allreduce(MPI.IN_PLACE, [data, MPI.UNSIGNED_CHAR])\n"
      "for _ in range(7): world.Barrier()\n"
      "if world.rank == 0: print(data[0], info['key'])\n";
  EXPECT_EQ(run_and_report(record() + mpirun(2) + Words{"python3", "-c", program}, python), "3 value\n");
  EXPECT_EQ(calls()["MPI_Barrier"], 14);
  EXPECT_THAT(ranks(), ElementsAre(0, 1));
  EXPECT_THAT(tracing_warnings(), IsEmpty());
}

TEST_P(Job, WithAnotherToolIsSeenByBothWhereverThatStands) {
  const std::string tool = guest("tool.so");
  const Words tool_first{"sh", "-c", "LD_PRELOAD=\"$0:$LD_PRELOAD\" exec \"$@\"", tool};
  const auto expect = [&](const Words& command, const Calls& expected) {
    SCOPED_TRACE(join(command, " "));
    EXPECT_EQ(run_and_report(command + Words{"barriers"}, {{"ASAN_OPTIONS", "verify_asan_link_order=0"}}),
              "tool saw 5 barriers and 1 rank queries\n");
    EXPECT_EQ(calls(), expected);
  };
  expect(mpirun(1) + Words{"env", "LD_PRELOAD=" + tool} + record() + Words{guest()}, barrier_job(1));
  // Ahead of the probe, the tool's own call looks like the program's.
  Calls with_tools_own = barrier_job(1);
  with_tools_own["MPI_Comm_size"] = 1;
  expect(alone(tool_first + Words{guest()}), with_tools_own);
  expect(alone({guest("ranks_with_tool")}), with_tools_own);
}

TEST_P(Job, ThatPollsMillionsOfTimesKeepsItsCountsAndItsOwnTime) {
  const json seconds = json::parse(run_and_report(alone({guest(), "flood"})));
  EXPECT_EQ(calls()["MPI_Iprobe"], 1'000'000);
  EXPECT_EQ(calls()["MPI_Comm_size"], 1'000'000);
  const double outside_work = seconds[1].get<double>() - seconds[0].get<double>();
  EXPECT_THAT(seconds_in("MPI_Iprobe") + seconds_in("MPI_Comm_size"), AllOf(Gt(0.01), Lt(outside_work)));
  std::uintmax_t bytes = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(scratch / "run"))
    bytes += file.is_regular_file() ? file.file_size() : 0;
  EXPECT_LT(bytes, 500'000U);
}

TEST_P(Job, ThatIsKilledInACallShowsThatCall) {
  run_and_report(record() + Words{guest(), "hang"}, {}, 128 + SIGALRM);
  EXPECT_EQ(calls()["MPI_Recv"], 1001);
  EXPECT_GT(seconds_in("MPI_Recv"), 0.5);
}

TEST_P(Job, WithThreadsCountsThemAll) {
  run_and_report(alone({guest(), "threads"}));
  EXPECT_THAT(calls(), IsSupersetOf({Pair("MPI_Comm_size", 40'000), Pair("MPI_Init_thread", 1)}));
  EXPECT_THAT(tracing_warnings(), IsEmpty());
}

TEST_P(Job, ThatJumpsOutOfACallIsTracedOnWithAWarning) {
  run_and_report(alone({guest(), "jump"}));
  EXPECT_THAT(calls(), IsSupersetOf(barrier_job(1)));
  EXPECT_THAT(calls(), Not(Contains(Key("MPI_Comm_size"))));
  EXPECT_THAT(tracing_warnings(), ElementsAre("mpi-abandoned-call"));
}

TEST_P(Job, ThatAbortsKeepsItsStatus) {
  run_and_report(record() + Words{guest(), "abort"}, {}, 3);
  EXPECT_EQ(calls()["MPI_Abort"], 1);
  EXPECT_THAT(tracing_warnings(), IsEmpty());
}

TEST_P(Job, GetsItsArgumentsThroughAndTheLibrarysOwnCallsAreNoRows) {
  EXPECT_EQ(run_and_report(alone({guest(), "variety"})), "42 1 1 1\n");
  Calls expected;
  for (const char* call : {"Init", "Comm_rank", "Sendrecv", "File_open", "File_write", "File_seek",
                           "File_get_position", "File_close", "Finalize"})
    expected[std::string("MPI_") + call] = 1;
  EXPECT_EQ(calls(), expected);
}

TEST_P(Job, WithStubsInOneModuleAndMpiInAnotherSendsEachToItsOwn) {
  const std::string stubs = built_guest("stubs.so");
  EXPECT_EQ(run_and_report(alone({built_guest("host"), stubs, guest("module.so"), stubs})),
            "weak 0, dlsym 0\nstubs: 77, 21.5\nmodule: 1 ranks, not misled\nstubs: 77, 21.5\n");
  EXPECT_EQ(calls(), (Calls{{"MPI_Init", 1}, {"MPI_Comm_size", 1}, {"MPI_Barrier", 1}, {"MPI_Finalize", 1}}));
  EXPECT_THAT(tracing_warnings(), ElementsAre("mpi-unknown-abi"));
}

INSTANTIATE_TEST_SUITE_P(, Job, Values("openmpi", "mpich"), mpi_name);

using MpichJob = Job;

TEST_P(MpichJob, UnderAnotherFileNameIsRecognised) {
  const auto renamed = [&](const std::string& file, const std::string& copy) {
    std::string bytes = read_file(file).value();
    bytes.replace(bytes.find("libmpich.so"), 11, "libother.so");
    permissions(scratch.write(copy, bytes), std::filesystem::perms::owner_all);
  };
  renamed(library_of(guest(), "libmpich."), "libother.so.12");
  renamed(guest(), "ranks");
  run_and_report(mpirun(2) + record() + Words{"./ranks", "barriers"}, {{"LD_LIBRARY_PATH", scratch.path()}});
  EXPECT_EQ(calls(), barrier_job(2));
}

TEST_P(MpichJob, WithASessionHasItsRanks) {
  run_and_report(record() + mpirun(2) + Words{"env", "OMPI_COMM_WORLD_RANK=9", guest(), "session"});
  EXPECT_THAT(calls(),
              IsSupersetOf({Pair("MPI_Session_init", 2), Pair("MPI_Bcast_c", 2), Pair("MPI_Group_free", 2)}));
  EXPECT_THAT(ranks(), ElementsAre(0, 1));
}

TEST_P(MpichJob, ThatBypassesTheWrappersGetsAWarning) {
  run_and_report(alone({built_guest("host"), "--deep", guest("module.so")}));
  EXPECT_THAT(calls(), IsEmpty());
  EXPECT_THAT(tracing_warnings(), ElementsAre("mpi-not-traced"));
}

TEST_P(MpichJob, ThatIsLinkedStaticallyGetsAWarning) {
  if (guest("ranks_static").empty()) GTEST_SKIP() << "libmpich.a was not found";
  run_and_report(alone({guest("ranks_static"), "barriers"}));
  EXPECT_THAT(calls(), IsEmpty());
  EXPECT_THAT(tracing_warnings(), ElementsAre("mpi-not-traced"));
}

TEST_P(MpichJob, OfAnUnknownAbiIsLeftAloneAndALackingFunctionFails) {
  const std::string stubs = built_guest("stubs.so");
  const Words linked_to_stubs{"sh", "-c", "LD_PRELOAD=\"$LD_PRELOAD:$0\" exec \"$@\"", stubs};
  EXPECT_EQ(
      run_and_report(record() + linked_to_stubs + Words{built_guest("host"), stubs}, {{"CALL_BARRIER", "1"}}),
      "weak 0, dlsym 1\nstubs: 77, 21.5\nbarrier failed\n");
  EXPECT_THAT(calls(), IsEmpty());
  EXPECT_THAT(tracing_warnings(), UnorderedElementsAre("mpi-unknown-abi", "mpi-missing-function"));
}

INSTANTIATE_TEST_SUITE_P(, MpichJob, Values("mpich"), mpi_name);

/// Debian builds these against Open MPI.
using Application = Job;

TEST_P(Application, HpccPassesItsOwnChecks) {
  if (run({"sh", "-c", "command -v hpcc"}).status != 0) GTEST_SKIP() << "hpcc is not installed";
  // HPL's input: two lines of title, one value a line from the third, then PTRANS's part.
  scratch.write("hpccinf.txt",
                "\n\nHPL.out\n8\n1\n200\n1\n40\n0\n1\n1\n2\n16."
                "0\n1\n2\n1\n4\n1\n2\n1\n1\n1\n1\n1\n1\n2\n64\n0\n0\n1\n8\n"
                "#\n0\n0\n0\n0\n");
  run_and_report(mpirun(2) + record() + Words{"hpcc"}, {{"OMPI_MCA_mpi_yield_when_idle", "1"}});
  EXPECT_THAT(read_file(scratch / "hpccoutf.txt").value(),
              AllOf(HasSubstr("Success=1"), HasSubstr("MPIRandomAccess_Errors=0"), Not(HasSubstr("FAILED"))));
  EXPECT_THAT(calls(), IsSupersetOf({Key("MPI_Alltoall"), Key("MPI_Sendrecv"), Key("MPI_Testany")}));
  EXPECT_THAT(tracing_warnings(), IsEmpty());
}

TEST_P(Application, GromacsGivesTheSameCoordinates) {
  if (run({"sh", "-c", "command -v gmx_mpi"}).status != 0) GTEST_SKIP() << "gmx_mpi is not installed";
  const Outcome prepared = run({"sh", "-c", water_box_script(1, 50)});
  ASSERT_EQ(prepared.status, 0) << prepared.err;
  const Words mdrun{"gmx_mpi", "mdrun", "-s", "water.tpr", "-reprod", "-c"};
  const Environment yielding{{"OMPI_MCA_mpi_yield_when_idle", "1"}};
  ASSERT_EQ(run(mpirun(2) + mdrun + Words{"plain.gro"}, yielding).status, 0);
  run_and_report(mpirun(2) + record() + mdrun + Words{"recorded.gro"}, yielding);
  EXPECT_EQ(read_file(scratch / "recorded.gro").value(), read_file(scratch / "plain.gro").value());
  EXPECT_GT(calls()["MPI_Sendrecv"], 100);
  EXPECT_THAT(ranks(), ElementsAre(0, 1));
  EXPECT_THAT(tracing_warnings(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(, Application, Values("openmpi"), mpi_name);

}  // namespace
}  // namespace wattline::test
