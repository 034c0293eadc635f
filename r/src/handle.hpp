#pragma once

#include <R_ext/Rdynload.h>

#include "values.hpp"

// How R holds a Result. An external pointer alone would come back from readRDS as null, and saving
// each fit as it is made would slow every fit. So the pointer sits inside an empty ALTREP vector,
// which R asks for the saved model and its rows only when it serialises one.

namespace skewfit::r {

void register_handle_class(DllInfo* library);

sexp make_handle(const Result& result);

/// The fit inside an object of class "skewfit".
const Result& read_result(SEXP fit);

}  // namespace skewfit::r
