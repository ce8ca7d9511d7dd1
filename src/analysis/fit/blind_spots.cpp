#include "analysis/fit/blind_spots.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>

#include "analysis/disjoint_sets.hpp"

namespace wattline {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// Of the Gram matrix scaled to a unit diagonal. Two equal kernels reach it when their shares of a reading
// vary by about an eighth.
constexpr double least_eigenvalue = 0.07;
// Where no two of its columns look alike, no slip in timing can swap them, and a fainter direction is
// believed.
constexpr double least_eigenvalue_if_unlike = 0.005;
constexpr double lookalike_cosine = 0.7;

/// A direction that is faint on average may be plain in a few readings, as where each kernel once ran alone.
bool shows_plainly(const Design& design, const VectorXd& direction) {
  constexpr std::ptrdiff_t readings_needed = 8;
  const double plain = 0.7 * direction.cwiseAbs().maxCoeff();
  const std::vector<double> responses =
      design.times({direction.data(), static_cast<std::size_t>(direction.size())});
  return std::ranges::count_if(responses, [=](double response) { return std::abs(response) > plain; }) >=
         readings_needed;
}

/// The eigenvectors with too small an eigenvalue that show plainly nowhere.
MatrixXd faint_directions(const Design& design, const MatrixXd& cosines, const VectorXd& scale) {
  constexpr Index most_examined = 16;
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(cosines);
  const Index weak = (solver.eigenvalues().array() < least_eigenvalue).count();
  const VectorXd has_lookalike = ((cosines.array() > lookalike_cosine).rowwise().count() > 1).cast<double>();
  MatrixXd faint(cosines.rows(), weak);
  Index kept = 0;
  for (Index index = 0; index < weak; ++index) {
    const VectorXd vector = solver.eigenvectors().col(index);
    if (solver.eigenvalues()[index] > least_eigenvalue_if_unlike &&
        vector.cwiseAbs2().dot(has_lookalike) < 0.5)
      continue;
    if (index < weak - most_examined || !shows_plainly(design, scale.cwiseProduct(vector)))
      faint.col(kept++) = vector;
  }
  return faint.leftCols(kept);
}

}  // namespace

BlindSpots find_blind_spots(const Design& design, const MatrixXd& gram) {
  // A power that no reading saw is merely unknown, which the prior already says.
  const VectorXd scale = (gram.diagonal().array() + 1e-9).rsqrt();
  MatrixXd cosines = scale.asDiagonal() * gram * scale.asDiagonal();
  cosines.diagonal().setOnes();

  BlindSpots spots{MatrixXd(gram.rows(), 0), {}};
  const MatrixXd lowered = cosines - least_eigenvalue * MatrixXd::Identity(gram.rows(), gram.cols());
  if (lowered.llt().info() == Eigen::Success) return spots;

  const MatrixXd weak = faint_directions(design, cosines, scale);
  if (weak.cols() == 0) return spots;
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
