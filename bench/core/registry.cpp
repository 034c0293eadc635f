#include "registry.hpp"

#include <fmt/core.h>

#include "simd/targets.hpp"

namespace skewfit::bench {

void add_benchmark(const std::string& name, std::size_t rows,
                   const std::function<void(benchmark::State&)>& body) {
  using benchmark::Counter;
  for_each_target([&] {
    const std::string_view target = get_current_target();
    const auto run = [=](benchmark::State& state) {
      for_each_target([&] {
        if (get_current_target() == target) body(state);
      });
      state.counters["per_row"] =
          Counter(static_cast<double>(rows), Counter::kIsIterationInvariantRate | Counter::kInvert);
    };
    benchmark::RegisterBenchmark(fmt::format("{}/{}/{}", target, name, rows).c_str(), run)
        ->Unit(benchmark::kMicrosecond);
  });
}

}  // namespace skewfit::bench
