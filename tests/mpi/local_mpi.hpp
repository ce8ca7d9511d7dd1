// What the MPI tests and benchmarks need to run jobs on this machine alone.
#pragma once

#include <string>
#include <vector>

#include "base/environment.hpp"

namespace wattline::test {

/// Any user may start more ranks than there are cores, and they talk through shared memory.
inline Environment local_mpi_environment() {
  return {{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
          {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
          {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
          {"OMPI_MCA_hwloc_base_binding_policy", "none"},
          {"OMPI_MCA_oob_tcp_if_include", "lo"},
          {"OMPI_MCA_pml", "ob1"},
          {"OMPI_MCA_btl", "self,vader"},
          {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"},
          {"UCX_TLS", "self,posix"},
          {"HWLOC_PLUGINS_PATH", "/nonexistent"},
          {"OMP_NUM_THREADS", "1"},
          {"OPENBLAS_NUM_THREADS", "1"}};
}

/// A shell script that writes water.tpr, from a cube of `edge` boxes a side of GROMACS's own 216 waters.
inline std::string water_box_script(int edge, int steps) {
  return "edge=" + std::to_string(edge) + " steps=" + std::to_string(steps) + R"sh(
set -e
cat >topol.top <<END
#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spc.itp"
[ system ]
water
[ molecules ]
SOL $((216 * edge * edge * edge))
END
printf '%s\n' nsteps=$steps dt=0.002 coulombtype=PME rcoulomb=0.7 rvdw=0.7 >grompp.mdp
prefix=$(dirname "$(command -v gmx_mpi)")/..
gmx_mpi genconf -f "$prefix/share/gromacs/top/spc216.gro" -o conf.gro -nbox $edge $edge $edge
gmx_mpi grompp -o water.tpr)sh";
}

}  // namespace wattline::test
