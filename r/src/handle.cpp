#include "handle.hpp"

#include <R_ext/Altrep.h>

#include "base/input_error.hpp"
#include "data.hpp"
#include "routine.hpp"
#include "skewfit/storage.hpp"

namespace skewfit::r {
namespace {

R_altrep_class_t handle_class;

const Result& get_result(SEXP handle) {
  return *static_cast<const Result*>(R_ExternalPtrAddr(R_altrep_data1(handle)));
}

void release(SEXP pointer) { delete static_cast<const Result*>(R_ExternalPtrAddr(pointer)); }

// R does not account for the memory that results hold, so a loop of large fits would never trigger
// garbage collection.
void collect_garbage_if_due(const Result& result) {
  constexpr std::size_t cells_between_collections = 64 << 20;
  static std::size_t cells = 0;
  if (result.has_rows()) cells += result.get_rows().rows() * result.get_rows().names().size();
  if (cells < cells_between_collections) return;
  cells = 0;
  safe[R_gc]();
}

SEXP serialise_state(SEXP handle) {
  return run_guarded([&] {
    const Result& result = get_result(handle);
    const bool has_rows = result.has_rows();
    return make_named_list(
        {{"model", to_r(serialise(result))},
         {"rows", has_rows ? write_data_frame(result.get_rows()) : sexp()},
         {"row_numbers", has_rows ? write_row_numbers(result.get_rows()) : sexp()}});
  });
}

// These rows are already filtered, and may omit the columns of the subset expression.
Result with_rows(const Result& result, const Data& columns, std::span<const int> numbers) {
  std::vector<std::size_t> positions;
  for (const int number : numbers) positions.push_back(number - 1);
  Table rows = Table().take(positions);
  const Table loaded = columns.load(columns.names());
  for (const std::string& name : loaded.names()) rows.add(name, loaded[name]);
  return result.with_rows(rows);
}

SEXP restore_state(SEXP /*class*/, SEXP state) {
  return run_guarded([&] {
    const Result result = deserialise(CHAR(STRING_ELT(VECTOR_ELT(state, 0), 0)));
    const SEXP rows = VECTOR_ELT(state, 1);
    if (Rf_isNull(rows)) return make_handle(result);
    return make_handle(with_rows(result, Data(rows), get_elements<int>(VECTOR_ELT(state, 2))));
  });
}

}  // namespace

void register_handle_class(DllInfo* library) {
  handle_class = R_make_altraw_class("handle", "skewfit", library);
  R_set_altrep_Length_method(handle_class, [](SEXP) { return R_xlen_t{0}; });
  R_set_altvec_Dataptr_method(handle_class, [](SEXP, Rboolean) -> void* {
    static Rbyte nothing;
    return &nothing;
  });
  R_set_altrep_Duplicate_method(handle_class, [](SEXP handle, Rboolean) {
    return R_new_altrep(handle_class, R_altrep_data1(handle), R_NilValue);
  });
  R_set_altrep_Serialized_state_method(handle_class, serialise_state);
  R_set_altrep_Unserialize_method(handle_class, restore_state);
}

sexp make_handle(const Result& result) {
  collect_garbage_if_due(result);
  const sexp pointer = safe[R_MakeExternalPtr](nullptr, R_NilValue, R_NilValue);
  safe[R_RegisterCFinalizer](pointer, release);
  R_SetExternalPtrAddr(pointer, new Result(result));
  return safe[R_new_altrep](handle_class, pointer, R_NilValue);
}

const Result& read_result(SEXP fit) {
  if (TYPEOF(fit) != VECSXP || !Rf_inherits(fit, "skewfit")) {
    throw_input_error("a fitted model is needed, such as skewfit() returns");
  }
  for (R_xlen_t i = 0; i < Rf_xlength(fit); ++i) {
    const SEXP field = VECTOR_ELT(fit, i);
    if (R_altrep_inherits(field, handle_class)) return get_result(field);
  }
  throw_input_error(
      "this fit has lost its model; save it with saveRDS() in format version 3, or save_model()");
}

}  // namespace skewfit::r
