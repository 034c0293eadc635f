#include "routine.hpp"

#include <R_ext/Visibility.h>

#include <array>
#include <chrono>
#include <cstdio>

#include "skewfit/error.hpp"
#include "skewfit/interrupt.hpp"

namespace skewfit::r {

void check_interrupt() {
  // A graphical front end handles its events at each check, which takes a while.
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds poll_interval{50};
  static Clock::time_point next;
  const auto now = Clock::now();
  if (now < next) return;
  next = now + poll_interval;
  cpp11::check_user_interrupt();
}

SEXP run_guarded(sexp (*work)(const void*), const void* context) {
  SEXP jump = nullptr;
  const char* signaller = "fail";
  std::array<char, 8192> message;
  const auto store_message = [&](const std::exception& error) {
    std::snprintf(message.data(), message.size(), "%s", error.what());
  };
  try {
    const InterruptScope interrupt_scope(check_interrupt);
    return work(context);
  } catch (const cpp11::unwind_exception& unwind) {
    jump = unwind.token;
  } catch (const InputError& error) {
    signaller = "stop_input_error";
    store_message(error);
  } catch (const std::exception& error) {
    store_message(error);
  }

  // No object with a destructor remains, so R may longjmp.
  if (jump != nullptr) R_ContinueUnwind(jump);
  const SEXP text = PROTECT(Rf_ScalarString(Rf_mkCharCE(message.data(), CE_UTF8)));
  const SEXP call = PROTECT(Rf_lang2(Rf_install(signaller), text));
  Rf_eval(call, R_FindNamespace(PROTECT(Rf_mkString("skewfit"))));
  UNPROTECT(3);
  return R_NilValue;
}

void Routines::register_with(DllInfo* library) {
  routines_.push_back({});
  R_registerRoutines(library, nullptr, routines_.data(), nullptr, nullptr);
  R_useDynamicSymbols(library, FALSE);
  R_forceSymbols(library, TRUE);
}

}  // namespace skewfit::r

extern "C" attribute_visible void R_init_skewfit(DllInfo* library) {
  using namespace skewfit::r;
  register_handle_class(library);
  Routines routines;
  add_columns(routines);
  add_distributions(routines);
  add_models(routines);
  add_plots(routines);
  add_results(routines);
  add_robustness(routines);
  add_series(routines);
  add_studies(routines);
  routines.register_with(library);
}
