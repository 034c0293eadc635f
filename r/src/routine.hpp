#pragma once

#include <R_ext/Rdynload.h>

#include <type_traits>

#include "data.hpp"
#include "handle.hpp"
#include "options.hpp"

// Each routine converts its arguments, calls the core, and converts the result. R code calls the
// routine "fit" as .Call(C_fit, ...).

namespace skewfit::r {

/// Checks for a user interrupt (Ctrl-C), at most once per `poll_interval`.
void check_interrupt();

/// The only entry point from R into C++. An exception, including a longjmp that cpp11::safe
/// converted, is raised as an R error or interrupt after all C++ objects are destroyed. InputError
/// has its own condition class in R.
SEXP run_guarded(sexp (*work)(const void*), const void* context);

template <class Work>
SEXP run_guarded(const Work& work) {
  static_assert(std::is_trivially_destructible_v<Work>);
  return run_guarded([](const void* context) { return (*static_cast<const Work*>(context))(); },
                     &work);
}

Distribution read_distribution(SEXP distribution);

template <class T>
T from_r(SEXP given) {
  if constexpr (std::is_same_v<T, SEXP> || std::is_same_v<T, Data>) {
    return T(given);
  } else if constexpr (std::is_same_v<T, Result>) {
    return read_result(given);
  } else if constexpr (std::is_same_v<T, Distribution>) {
    return read_distribution(given);
  } else if constexpr (requires(T & options) { options_of(options); }) {
    return read_options<T>(given);
  } else {
    return read_value<T>("the argument", given);
  }
}

class Routines {
 public:
  /// Takes a lambda without captures, whose arguments `from_r` makes and whose result `to_r` takes.
  template <class Lambda>
  void add(const char* name, Lambda /*lambda*/) {
    add<Lambda>(name, &Lambda::operator());
  }

  void register_with(DllInfo* library);

 private:
  template <class Lambda, class... Arguments>
  static SEXP call(std::conditional_t<true, SEXP, Arguments>... given) {
    return run_guarded([&] { return to_r(Lambda()(from_r<std::decay_t<Arguments>>(given)...)); });
  }

  template <class Lambda, class Output, class... Arguments>
  void add(const char* name, Output (Lambda::* /*signature*/)(Arguments...) const) {
    routines_.push_back(
        {name, reinterpret_cast<DL_FUNC>(&call<Lambda, Arguments...>), sizeof...(Arguments)});
  }

  std::vector<R_CallMethodDef> routines_;
};

void add_columns(Routines& routines);
void add_distributions(Routines& routines);
void add_models(Routines& routines);
void add_plots(Routines& routines);
void add_results(Routines& routines);
void add_robustness(Routines& routines);
void add_series(Routines& routines);
void add_studies(Routines& routines);

}  // namespace skewfit::r
