// Compiles the including file once for each CPU target, and picks the best at run time.
//
//   #define SKEWFIT_DISPATCHED_FILE "directory/file.cpp"
//   #include "simd/dispatch.hpp"
//   #include "simd/jet-inl.hpp"          // headers named -inl hold code for one target
//
//   SKEWFIT_TARGET_BEGIN
//   double work(ConstSpan x) { ... }         // sees Lanes, Jet and their functions
//   SKEWFIT_TARGET_END
//
//   #if SKEWFIT_ONCE
//   namespace skewfit {
//   SKEWFIT_EXPORT(work);
//   double work(ConstSpan x) { return SKEWFIT_DISPATCH(work)(x); }
//   }
//   #endif
//
// Include ordinary headers outside BEGIN ... END, or their inline functions would be compiled for
// one target and then shared with all. A lambda inside needs SKEWFIT_LAMBDA before its body.
//
// There is no include guard: each pass comes through here again.

#include "simd/target_macros.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE SKEWFIT_DISPATCHED_FILE
#include <hwy/foreach_target.h>  // before highway.h, as Highway requires
#include <hwy/highway.h>

// Forced inlining makes jets four times faster, and compiling slower by more than that under
// sanitizers. The baseline target is a fallback, so it saves the compile time too.
#undef SKEWFIT_INLINE
#undef SKEWFIT_INLINE_LAMBDA
#if defined(SKEWFIT_SANITIZE) || HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
#define SKEWFIT_INLINE inline
#define SKEWFIT_INLINE_LAMBDA HWY_ATTR
#else
#define SKEWFIT_INLINE inline __attribute__((always_inline))
#define SKEWFIT_INLINE_LAMBDA HWY_ATTR __attribute__((always_inline))
#endif

/// Keeps its arguments in the last pass only. For use in macros, where #if cannot stand.
#undef SKEWFIT_IF_ONCE
#if HWY_ONCE
#define SKEWFIT_IF_ONCE(...) __VA_ARGS__
#else
#define SKEWFIT_IF_ONCE(...)
#endif

// Flips from one pass to the next. An -inl header's guard compares itself with it, so that the
// header is read once in each pass.
#undef SKEWFIT_ODD_PASS
#ifdef HWY_TARGET_TOGGLE
#define SKEWFIT_ODD_PASS
#endif
