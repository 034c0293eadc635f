// Any text is rejected with an InputError, or gives a design that survives saving and loading.
//
//   clang++ -std=c++20 -O1 -fsanitize=fuzzer,address,undefined -Icore/include -Icore/src
//       tests/fuzz/formula_fuzz.cpp core/src/formula/*.cpp core/src/base/{refuse,table}.cpp -lfmt

#include <cstdint>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <optional>

#include "formula/design_spec.hpp"
#include "skewfit/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace skewfit;
  static const Table rows =
      Table()
          .add("y", {1, 2, 3, 5, 8})
          .add("x", {-1, 0, 0.5, 2, 1e6})
          .add("g", Column::logical({0, 1, 1, 0, 1}))
          .add("a", Column::factor({2, 0, 1, 2, 0}, {"q", "p", "1", "unused"}));

  std::optional<DesignSpec> design_spec;
  Design design;
  try {
    const Formula formula =
        Formula::parse({reinterpret_cast<const char*>(data), size}, rows.names());
    if (formula.get_response()) formula.get_response()->evaluate(rows);
    design = design_spec.emplace(DesignSpec::from_data(formula, rows, {})).build_design(rows);
  } catch (const InputError&) {
    return 0;
  }

  nlohmann::json saved;
  design_spec->to_json(saved);
  const DesignSpec loaded = DesignSpec::from_json(nlohmann::json::parse(saved.dump()));
  if (loaded.build_design(rows).names != design.names) std::abort();
  return 0;
}
