#include "models/parameter_spec.hpp"

#include "models/coefficients.hpp"

namespace skewfit {

ParameterSpec specify_formula(std::string name, const DesignSpec& design_spec,
                              ConstSpan fixed_coefficients, const Table& rows) {
  NamedValues terms;
  for (std::string& column : design_spec.list_column_names()) {
    terms.emplace_back(std::move(column), fixed_coefficients[terms.size()]);
  }
  for (const Expression& offset : design_spec.list_offsets())
    terms.emplace_back(offset.get_text(), 1);
  ParameterSpec parameter{.name = std::move(name), .terms = std::move(terms)};
  if (rows.rows() > 0)
    parameter.design = move_fixed_to_offset(design_spec.build_design(rows), fixed_coefficients);
  return parameter;
}

}  // namespace skewfit
