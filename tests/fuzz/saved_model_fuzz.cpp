// Any text is rejected with an InputError, or is a model that can be shown, used and saved again.
// tests/fixtures/models holds seeds.

#include <cstdint>
#include <cstdlib>

#include "skewfit/error.hpp"
#include "skewfit/predict.hpp"
#include "skewfit/report.hpp"
#include "skewfit/storage.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace skewfit;
  static const Table rows = Table().add("x", {-1, 2}).add("year", {0, 7}).add("times", {1, 3});
  try {
    const Result model = deserialise({reinterpret_cast<const char*>(data), size});
    if (deserialise(serialise(model)).estimates().size() != model.estimates().size()) std::abort();
    summary(model);
    predict(model, rows, {.interval = "confidence"});
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
