#include "nn/training/muon.hpp"

#include <gtest/gtest.h>

#include <Eigen/Core>

#include "common/random.hpp"

namespace brood::nn {
namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

void orthogonalise(Matrix& matrix) {
  nn::orthogonalise({matrix.data(), static_cast<std::size_t>(matrix.size())},
                    static_cast<int>(matrix.rows()));
}

TEST(Muon, MakesSingularValuesAboutOneAndKeepsTheirDirections) {
  Random random(1);
  for (const auto& [rows, columns] :
       {std::pair{3, 8}, {8, 3}, {5, 5}, {1, 4}, {17, 35}, {50, 19}}) {
    const Eigen::VectorXf normal = Eigen::VectorXf::NullaryExpr(columns, [&] {
                                     return static_cast<float>(random.uniform(-1, 1));
                                   }).normalized();
    const Matrix reflection = Matrix::Identity(columns, columns) - 2 * normal * normal.transpose();
    Matrix singular_values = Matrix::Zero(rows, columns);
    for (auto& value : singular_values.diagonal())
      value = static_cast<float>(random.log_uniform(1e-4, 5e-3));

    Matrix matrix = singular_values * reflection;
    orthogonalise(matrix);

    Matrix found = matrix * reflection;
    for (const float value : found.diagonal()) EXPECT_NEAR(value, 1, 0.35);
    found.diagonal().setZero();
    EXPECT_LT(found.norm(), 1e-3) << rows << "x" << columns;
  }
}

TEST(Muon, LeavesAMatrixOfZerosAsItIs) {
  Matrix matrix = Matrix::Zero(4, 6);
  orthogonalise(matrix);
  EXPECT_EQ(matrix.norm(), 0);
}

}  // namespace
}  // namespace brood::nn
