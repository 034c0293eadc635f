#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <span>

#include "skewfit/estimate.hpp"
#include "skewfit/matrix.hpp"
#include "skewfit/table.hpp"

// The core's outputs as Python sees them. A bound function can return these types as they are.

namespace skewfit::python {

namespace nb = nanobind;

template <class T>
using Input = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> to_span(const Input<T>& array) {
  return {array.data(), array.size()};
}

/// A NumPy array with a copy of the values.
template <class T>
nb::object to_numpy(std::span<const T> values) {
  return nb::ndarray<nb::numpy, T>(const_cast<T*>(values.data()), {values.size()})
      .cast(nb::rv_policy::copy);
}

/// A dict of (kind, values, levels, True) by name, which `to_frame` of _tables.py takes.
nb::object to_python(const Table& table);
/// The fields in order, which `HypothesisTest` takes.
nb::object to_python(const Test& test);
/// A NumPy array.
nb::object to_python(const Matrix& matrix);

}  // namespace skewfit::python

namespace nanobind::detail {

template <class T>
struct OutputCaster {
  NB_TYPE_CASTER(T, const_name("object"))

  static handle from_cpp(const T& output, rv_policy, cleanup_list*) {
    return skewfit::python::to_python(output).release();
  }
};

template <>
struct type_caster<skewfit::Table> : OutputCaster<skewfit::Table> {};
template <>
struct type_caster<skewfit::Test> : OutputCaster<skewfit::Test> {};
template <>
struct type_caster<skewfit::Matrix> : OutputCaster<skewfit::Matrix> {};

}  // namespace nanobind::detail
