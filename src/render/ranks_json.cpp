#include "render/ranks_json.hpp"

namespace wattline {

Json rank_json(const RankRow& rank) {
  return {{"rank", rank.rank},
          {"node", text_or_null(rank.node)},
          {"energy_j", or_null(rank.energy_j)},
          {"mpi_time_s", rank.mpi_time_s},
          {"mpi_energy_j", or_null(rank.mpi_energy_j)}};
}

}  // namespace wattline
