#include "skewfit/partitions.hpp"

#include "binding.hpp"

namespace skewfit::python {
namespace {

// In Python a message is a pair of a raw table and an array, which pickles as it is.
nb::object pack(const Message& message) {
  return nb::make_tuple(message.rows, to_numpy<double>(message.numbers));
}

Message unpack(nb::handle packed) {
  const auto numbers = nb::cast<Input<double>>(packed[1]);
  return {read_table(packed[0]), {numbers.data(), numbers.data() + numbers.size()}};
}

nb::object handle_request(nb::handle source, std::size_t index, const std::string& formula,
                          const nb::dict& given, nb::handle packed_request) {
  const auto options = read_options<FitOptions>(given);
  Data data(source);
  const Table rows = data.load(data.names());
  const Message request = unpack(packed_request);
  return pack(without_gil([&] { return answer_for(rows, index, formula, options, request); }));
}

Result fit_partitions(const nb::callable& send_request, std::size_t count,
                      const std::vector<std::string>& names, const std::string& formula,
                      const nb::dict& given) {
  const auto options = read_options<FitOptions>(given);
  const auto broadcast = [&](const Message& request) {
    const nb::gil_scoped_acquire gil;
    std::vector<Message> responses;
    for (const nb::handle packed : send_request(pack(request))) responses.push_back(unpack(packed));
    return responses;
  };
  return without_gil([&] { return fit(Partitions{names, count, broadcast}, formula, options); });
}

}  // namespace

void bind_partitions(nb::module_& module) {
  module.def("columns_for_fit", [](const std::vector<std::string>& names,
                                   const std::string& formula, const nb::dict& given) {
    return columns_for(formula, read_options<FitOptions>(given), names);
  });
  module.def("answer_for_partition", handle_request);
  module.def("fit_partitions", fit_partitions);
}

}  // namespace skewfit::python
