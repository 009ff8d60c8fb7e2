// CMA-ES with negative weights, in the notation of Hansen's tutorial (arXiv:1604.00772). Each
// restart doubles the population (IPOP).
#include <Eigen/Eigenvalues>
#include <algorithm>

#include "producer/algorithms/strategy.hpp"
#include "tasks/contract/packing.hpp"

namespace brood::producer {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Beyond this, a full covariance takes too long to learn and to decompose. It is diagonal then.
constexpr Index max_full_dimensions = 300;
constexpr Index max_generation_numbers = 2'000'000;

struct Rates {
  Rates(Index dimensions, Index lambda) : mu(lambda / 2), weights(lambda) {
    const auto n = static_cast<double>(dimensions);
    for (Index i = 0; i < lambda; ++i)
      weights[i] = std::log(static_cast<double>(lambda + 1) / 2) - std::log(i + 1);
    auto good = weights.head(mu);
    auto bad = weights.tail(lambda - mu);
    mu_eff = std::pow(good.sum(), 2) / good.squaredNorm();
    c_sigma = (mu_eff + 2) / (n + mu_eff + 5);
    d_sigma = 1 + 2 * std::max(0.0, std::sqrt((mu_eff - 1) / (n + 1)) - 1) + c_sigma;
    c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n);
    const double haste = dimensions > max_full_dimensions ? (n + 2) / 3 : 1;
    c_1 = haste * 2 / (std::pow(n + 1.3, 2) + mu_eff);
    c_mu =
        std::min(1 - c_1, haste * 2 * (mu_eff + 1 / mu_eff - 1.75) / (std::pow(n + 2, 2) + mu_eff));
    chi = std::sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));
    const double bad_mu_eff = std::pow(bad.sum(), 2) / bad.squaredNorm();
    good /= good.sum();
    bad *= std::min(
               {1 + c_1 / c_mu, 1 + 2 * bad_mu_eff / (mu_eff + 2), (1 - c_1 - c_mu) / (n * c_mu)}) /
           -bad.sum();
  }

  Index mu;
  VectorXd weights;
  double mu_eff, c_sigma, d_sigma, c_c, c_1, c_mu, chi;
};

/// The distribution from one start to the next, and its record.
struct Run {
  Run() = default;
  Run(const Point& start, double first_sigma)
      : mean(VectorXd::Map(start.data(), std::ssize(start))),
        path_sigma(VectorXd::Zero(mean.size())),
        path_c(path_sigma),
        lengths(VectorXd::Ones(mean.size())),
        covariance(is_full() ? MatrixXd(lengths.asDiagonal()) : MatrixXd(lengths)),
        axes(is_full() ? covariance : MatrixXd()),
        sigma(first_sigma) {}

  bool is_full() const { return mean.size() <= max_full_dimensions; }

  Point draw(Random& random) const {
    Point point(mean.size());
    random.add_noise(point, sigma);
    auto x = VectorXd::Map(point.data(), mean.size());
    x.array() *= lengths.array();
    if (is_full()) x = axes * x;
    x += mean;
    return point;
  }

  /// The columns of `steps` are a generation's, from the mean and over sigma, the fittest first.
  void learn(const MatrixXd& steps, double mean_rate, double widest_noise) {
    const Rates rates(mean.size(), steps.cols());
    const auto n = static_cast<double>(mean.size());
    const auto shorten = lengths.cwiseInverse().eval();
    const MatrixXd whitened =
        is_full() ? MatrixXd(axes * (shorten.asDiagonal() * (axes.transpose() * steps)))
                  : MatrixXd(shorten.asDiagonal() * steps);
    const auto blend = [&](const MatrixXd& columns) -> VectorXd {
      return columns.leftCols(rates.mu) * rates.weights.head(rates.mu);
    };
    const auto gain = [&](double c) { return std::sqrt(c * (2 - c) * rates.mu_eff); };
    mean += mean_rate * sigma * blend(steps);
    path_sigma = (1 - rates.c_sigma) * path_sigma + gain(rates.c_sigma) * blend(whitened);
    const double warmth = std::sqrt(1 - std::pow(1 - rates.c_sigma, 2 * ++generation));
    const bool steady = path_sigma.norm() / warmth < (1.4 + 2 / (n + 1)) * rates.chi;
    path_c = (1 - rates.c_c) * path_c + (steady ? gain(rates.c_c) : 0) * blend(steps);

    VectorXd weights = rates.c_mu * rates.weights;
    covariance *= 1 - rates.c_1 * (steady ? 1 : std::pow(1 - rates.c_c, 2)) - weights.sum();
    for (Index i = rates.mu; i < steps.cols(); ++i)
      weights[i] *= n / (whitened.col(i).squaredNorm() + 1e-12);
    if (is_full()) {
      covariance += rates.c_1 * path_c * path_c.transpose() +
                    steps * weights.asDiagonal() * steps.transpose();
    } else {
      covariance += rates.c_1 * path_c.cwiseAbs2() + steps.cwiseAbs2() * weights;
    }
    sigma *= std::exp(
        std::min(1.0, rates.c_sigma / rates.d_sigma * (path_sigma.norm() / rates.chi - 1)));
    narrow_to(widest_noise);
    if (!is_full()) {
      lengths = covariance.cwiseSqrt();
    } else if (generation % (1 + static_cast<int>(0.1 / n / (rates.c_1 + rates.c_mu))) == 0) {
      const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(covariance);
      axes = solver.eigenvectors();
      lengths = solver.eigenvalues().cwiseSqrt();
    }
  }

  void narrow_to(double widest_noise) {
    const VectorXd variances = is_full() ? VectorXd(covariance.diagonal()) : VectorXd(covariance);
    const VectorXd shrink = (widest_noise / sigma * variances.array().rsqrt()).min(1);
    covariance = shrink.asDiagonal() * covariance;
    covariance = is_full() ? MatrixXd(covariance * shrink.asDiagonal())
                           : MatrixXd(shrink.asDiagonal() * covariance);
  }

  /// Notes a generation's fitness, and says whether going on is unlikely to pay.
  bool is_spent(const Ranking& ranking) {
    const double best = ranking.front()->fitness;
    const double median = ranking[ranking.size() / 2]->fitness;
    if (best > record[0] || median > record[1]) last_record = generation;
    record = record.cwiseMax(Eigen::Vector2d(best, median));
    const bool level = best - ranking.back()->fitness <= 1e-9 * std::abs(best);
    level_generations = level ? level_generations + 1 : 0;
    const double patience =
        100 + 100 * std::pow(mean.size(), 1.5) / static_cast<double>(ranking.size());
    const bool sound = lengths.allFinite() && lengths.maxCoeff() < 1e7 * lengths.minCoeff();
    return !sound || sigma * lengths.maxCoeff() < 1e-13 || level_generations >= 10 ||
           generation - last_record > patience;
  }

  /// Calls `visit` with the name and a reference of each member.
  template <class Self, class Visit>
  static void each(Self& run, const Visit& visit) {
    visit("mean", run.mean);
    visit("path_sigma", run.path_sigma);
    visit("path_c", run.path_c);
    visit("lengths", run.lengths);
    visit("covariance", run.covariance);
    visit("axes", run.axes);
    visit("record", run.record);
    visit("sigma", run.sigma);
    visit("generation", run.generation);
    visit("last_record", run.last_record);
    visit("level_generations", run.level_generations);
  }

  VectorXd mean, path_sigma, path_c;
  VectorXd lengths;     // Of the covariance's axes, when it was last decomposed.
  MatrixXd covariance;  // One column if it is diagonal.
  MatrixXd axes;
  VectorXd record = VectorXd::Constant(2, -HUGE_VAL);  // The best of the bests and of the medians.
  double sigma = 0;
  int generation = 0;
  int last_record = 0;
  int level_generations = 0;
};

class CmaEs : public Strategy {
 public:
  CmaEs(const Json& settings, const Problem& problem)
      : Strategy("cma_es", problem),
        dimensions_(static_cast<Index>(problem_.dimensions())),
        first_sigma_(settings.at("first_sigma")),
        mean_rate_(settings.at("mean_rate")),
        overlaps_(settings.at("overlap")),
        lambda_(settings.at("members")) {
    if (lambda_ == 0) lambda_ = 4 + static_cast<Index>(3 * std::log(dimensions_));
    if (lambda_ < 4 || lambda_ > max_lambda())
      throw Misuse("members must be 0, or from 4 to {} here", max_lambda());
  }

  std::size_t breadth() const override { return lambda_; }

  std::optional<Genome> centre() const override {
    if (run_.generation == 0) return std::nullopt;
    return std::make_optional(problem_.genome_at(std::span(run_.mean.data(), run_.mean.size())));
  }

  std::optional<Candidate> ask(Random& random) override {
    if (generation_is_out(overlaps_ ? lambda_ / 2 : 0)) return std::nullopt;
    if (last_ticket_ == 0) run_ = Run(problem_.first_point(random), first_sigma_);
    return propose({.point = run_.draw(random)});
  }

  Json save() const override {
    Json state = Strategy::save();
    state["lambda"] = lambda_;
    Run::each(run_, [&]<class Value>(const char* name, const Value& value) {
      if constexpr (std::is_arithmetic_v<Value>) {
        state[name] = value;
      } else {
        state[name] = {value.rows(), value.cols(),
                       pack_numbers(std::span(value.data(), value.size()))};
      }
    });
    return state;
  }

  void restore(const Json& state, const Lookup& stored) override {
    Strategy::restore(state, stored);
    lambda_ = state.at("lambda");
    Run::each(run_, [&]<class Value>(const char* name, Value& value) {
      const Json& saved = state.at(name);
      if constexpr (std::is_arithmetic_v<Value>) {
        value = saved;
      } else {
        value = MatrixXd::Map(unpack_numbers(saved.at(2)).data(), saved.at(0).get<Index>(),
                              saved.at(1).get<Index>());
      }
    });
  }

 private:
  Index max_lambda() const {
    return std::clamp<Index>(max_generation_numbers / dimensions_, 40, 10'000);
  }

  void take(Sample sample, Random& random) override {
    if (!completes_generation(std::move(sample))) return;
    const VectorXd mean = run_.mean;
    const double sigma = run_.sigma;
    end_generation(random);
    // A sample that was drawn early counts for the same step from the new mean. Where it really
    // lies, it would pull the mean back.
    const auto carry_over = [&](Sample& early) {
      auto point = VectorXd::Map(early.point.data(), dimensions_);
      point = run_.mean + run_.sigma / sigma * (point - mean);
    };
    std::ranges::for_each(arrived_, carry_over);
    for (auto& [ticket, early] : pending_) carry_over(early);
  }

  void end_generation(Random& random) {
    const Ranking ranking = ranked(members_);
    if (!ranking.front()->succeeded()) {
      // A run that has found something tries again, closer by.
      run_.sigma /= 2;
      if (run_.generation == 0 || run_.sigma < 1e-13) restart(random);
      return;
    }
    MatrixXd steps(dimensions_, lambda_);
    for (Index i = 0; i < lambda_; ++i)
      steps.col(i) =
          (VectorXd::Map(ranking[i]->point.data(), dimensions_) - run_.mean) / run_.sigma;
    run_.learn(steps, mean_rate_, problem_.widest_noise());
    if (!run_.is_spent(ranking)) return;
    lambda_ = std::min(2 * lambda_, max_lambda());
    restart(random);
  }

  void restart(Random& random) { run_ = Run(problem_.fresh_point(random), first_sigma_); }

  Index dimensions_;
  double first_sigma_;
  double mean_rate_;
  bool overlaps_;
  Index lambda_;
  Run run_;
};

}  // namespace

AlgorithmKind cma_es_kind() {
  return {.name = "cma_es",
          .help = "CMA-ES with restarts, which learns the size and the shape of its noise.",
          .settings = {Setting::integer("members", 0, 0, 10'000,
                                        "Of a generation, at first. 0 is 4 + 3 ln(dimensions)."),
                       Setting::real("first_sigma", 0.2, 1e-12, 1000,
                                     "The deviation of the noise at each start; for a parameter, "
                                     "as a share of its range."),
                       Setting::real("mean_rate", 1, 0.01, 1,
                                     "The share of the way to its best candidates that the mean "
                                     "moves. Less suits noise."),
                       Setting::flag(
                           "overlap", false,
                           "Whether idle slots begin the next generation, up to half of it.")},
          .make = make_algorithm<CmaEs>,
          .origins = {sampled_origin()},
          .takes = AlgorithmKind::Takes::vectors};
}

}  // namespace brood::producer
