// Each family's kernel, as "FUNCTION/LAW/VARIATION/ROWS". Every iteration prepares a kernel of its
// own, so the times include building any tables.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "registry.hpp"
#include "simulated.hpp"

namespace skewfit::bench {
namespace {

/// Which parameters differ between rows.
enum class Variation { none, lead, all };

/// Parameters, values drawn from them and tail probabilities, a tile at a time.
class Rows {
 public:
  Rows(const Example& example, Variation variation, std::size_t rows)
      : family_(find_family(example.family)),
        plan_{.shared = example.point, .row_count = rows},
        y_(rows),
        at_{noise(rows, 0), Vector(rows)} {
    const FamilyInfo& info = family_.info();
    for (std::size_t k = 0; k < info.size(); ++k) {
      const bool is_lead = k == info.primary_parameter();
      by_row_[k] = noise(rows, k + 1);
      for (double& x : by_row_[k]) x = example.point[k] * std::exp(is_lead ? x : 0.1 * x);
      if (is_lead ? variation != Variation::none
                  : variation == Variation::all && !info.parameters[k].must_be_shared) {
        plan_.shared[k] = not_a_number;
      }
    }
    for (std::size_t i = 0; i < rows; ++i) {
      const double p = (1 + at_.lower[i]) / 2;
      at_.lower[i] = std::log(p);
      at_.upper[i] = std::log1p(-p);
    }
    sweep(*prepare(), [this](const Kernel& kernel, const Part& part) {
      kernel.sample({.seed = 1}, part.start, part.slots,
                    MutableSpan(y_).subspan(part.start, part.y.size()));
    });
  }

  struct Part {
    std::size_t start;
    ConstSpan y;
    LogTails<ConstSpan> at;
    ParameterPointers slots;
  };

  std::unique_ptr<Kernel> prepare() const { return family_.make_kernel(plan_); }

  /// As within a fit. A step after the first inherits the tables of the one before.
  std::unique_ptr<Kernel> prepare_step(const Kernel* previous) const {
    KernelPlan plan = plan_;
    plan.needs_derivatives = true;
    plan.previous_kernel = previous;
    return family_.make_kernel(plan);
  }

  void sweep(const Kernel& kernel,
             const std::function<void(const Kernel&, const Part&)>& on_tile) const {
    for (std::size_t i = 0; i < y_.size(); i += tile_rows) {
      const auto cut = [&](ConstSpan all) {
        return all.subspan(i, std::min(tile_rows, all.size() - i));
      };
      Part part{i, cut(y_), {cut(at_.lower), cut(at_.upper)}};
      for (std::size_t k = 0; k < family_.info().size(); ++k) part.slots[k] = &by_row_[k][i];
      on_tile(kernel, part);
    }
  }

 private:
  const Family& family_;
  KernelPlan plan_;
  std::array<Vector, max_parameter_count> by_row_;
  Vector y_;
  LogTails<Vector> at_;
};

void density(const Rows& rows, Tile& out) {
  rows.sweep(*rows.prepare(), [&](const Kernel& kernel, const Rows::Part& part) {
    kernel.log_density(part.y, part.slots, out.value.first(part.y.size()));
  });
}

template <int steps>
void derive(const Rows& rows, Tile& out) {
  std::unique_ptr<Kernel> step;
  for (int k = 0; k < steps; ++k) {
    step = rows.prepare_step(step.get());
    rows.sweep(*step, [&](const Kernel& kernel, const Rows::Part& part) {
      kernel.compute_derivatives(part.y, part.slots, out);
    });
  }
}

void tails(const Rows& rows, Tile& out) {
  rows.sweep(*rows.prepare(), [&](const Kernel& kernel, const Rows::Part& part) {
    const std::size_t size = part.y.size();
    kernel.log_tails(part.y, part.slots, {out.value.first(size), out.gradient[0].first(size)});
  });
}

void quantile(const Rows& rows, Tile& out) {
  rows.sweep(*rows.prepare(), [&](const Kernel& kernel, const Rows::Part& part) {
    kernel.quantile(part.at, part.slots, out.value.first(part.y.size()));
  });
}

void sample(const Rows& rows, Tile& out) {
  rows.sweep(*rows.prepare(), [&](const Kernel& kernel, const Rows::Part& part) {
    kernel.sample({}, part.start, part.slots, out.value.first(part.y.size()));
  });
}

void add_function(std::string_view name, void (*function)(const Rows&, Tile&),
                  const Example& example) {
  for (const auto& variation :
       {std::pair{"shared", Variation::none}, std::pair{"lead_by_row", Variation::lead},
        std::pair{"all_by_row", Variation::all}}) {
    for (const std::size_t count : {50, 20'000}) {
      add_benchmark(fmt::format("{}/{}/{}", name, example.name, variation.first), count,
                    [=](benchmark::State& state) {
                      const Rows rows(example, variation.second, count);
                      Tile out;
                      while (state.KeepRunning()) function(rows, out);
                    });
    }
  }
}

}  // namespace

void add_kernels() {
  for (const Example& example : examples()) {
    add_function("density", density, example);
    add_function("derive", derive<1>, example);
    if (find_family(example.family).info().equivariance == Equivariance::mean_dispersion) {
      add_function("derive_10_steps", derive<10>, example);
    }
    add_function("tails", tails, example);
    add_function("quantile", quantile, example);
    add_function("sample", sample, example);
  }
}

}  // namespace skewfit::bench
