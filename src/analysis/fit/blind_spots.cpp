#include "analysis/fit/blind_spots.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>

#include "analysis/disjoint_sets.hpp"

namespace wattline {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// Of the Gram matrix scaled to a unit diagonal. Two equal kernels reach it when their shares of a reading
// vary by about a tenth.
constexpr double least_eigenvalue = 0.05;
constexpr double lookalike_cosine = 0.7;

}  // namespace

BlindSpots find_blind_spots(const MatrixXd& gram) {
  // A power that no reading saw is merely unknown, which the prior already says.
  const VectorXd scale = (gram.diagonal().array() + 1e-9).rsqrt();
  MatrixXd cosines = scale.asDiagonal() * gram * scale.asDiagonal();
  cosines.diagonal().setOnes();

  BlindSpots spots{MatrixXd(gram.rows(), 0), {}};
  const MatrixXd lowered = cosines - least_eigenvalue * MatrixXd::Identity(gram.rows(), gram.cols());
  if (lowered.llt().info() == Eigen::Success) return spots;

  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(cosines);
  const MatrixXd weak =
      solver.eigenvectors().leftCols((solver.eigenvalues().array() < least_eigenvalue).count());
  spots.directions = orthonormal_basis(scale.asDiagonal() * weak);

  const VectorXd caught = weak.rowwise().squaredNorm();
  DisjointSets sets(gram.rows());
  for (Index a = 0; a < gram.rows(); ++a) {
    for (Index b = 0; b < a; ++b) {
      if (cosines(a, b) > lookalike_cosine && std::min(caught[a], caught[b]) > 0.02) sets.join(a, b);
    }
  }
  spots.lookalikes = sets.joined_sets();
  return spots;
}

MatrixXd orthonormal_basis(const MatrixXd& columns) {
  return columns.householderQr().householderQ() * MatrixXd::Identity(columns.rows(), columns.cols());
}

}  // namespace wattline
