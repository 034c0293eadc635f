#include "study/batch_jobs.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "base/parallel.hpp"

namespace skewfit {
namespace {

constexpr std::size_t max_cell_count = 100'000'000;

struct Range {
  std::size_t first;
  std::size_t count;
};

Range compute_part_range(Part part, std::size_t total) {
  if (part.index < 0 || part.index >= part.count) {
    throw_input_error("there is no part {} of {}; parts count from 0", part.index, part.count);
  }
  const std::size_t first = total * part.index / part.count;
  return {first, total * (part.index + 1) / part.count - first};
}

}  // namespace

double Study::operator[](std::string_view name) const {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const auto& entry : values) names.push_back(entry.first);
  return values[require_name_index("value", name, names)].second;
}

void for_each_in_part(std::size_t total, Part part, const Execution& execution,
                      std::string_view label,
                      const std::function<void(std::size_t, const Execution&)>& task) {
  const Range range = compute_part_range(part, total);
  get_thread_count(execution);  // validates execution.threads
  const Execution inner = range.count > 1 ? Execution{.threads = 1} : execution;
  parallel_for(
      range.count, execution, [&](std::size_t i) { task(range.first + i, inner); }, label);
}

ReplicateJob::ReplicateJob(int count, std::vector<std::string> columns)
    : count_(count), names_(std::move(columns)) {
  names_.insert(names_.begin(), "replicate");
  if (count_ * names_.size() > max_cell_count) {
    throw_input_error("{} replicates of {} numbers each exceed the limit of {} numbers", count_,
                      names_.size(), max_cell_count);
  }
}

Table ReplicateJob::make_table(std::vector<Vector> columns) const {
  Table table;
  for (std::size_t j = 0; j < names_.size(); ++j) table.add(names_[j], std::move(columns[j]));
  return table;
}

Table ReplicateJob::run(Part part, const Execution& execution, std::string_view label,
                        const Task& task) const {
  const Range range = compute_part_range(part, count_);
  std::vector<Vector> columns(names_.size(), Vector(range.count));
  for_each_in_part(count_, part, execution, label, [&](std::size_t k, const Execution& inner) {
    Vector row(names_.size(), not_a_number);
    row[0] = static_cast<double>(k);
    task(k, inner, MutableSpan(row).subspan(1));
    for (std::size_t j = 0; j < row.size(); ++j) columns[j][k - range.first] = row[j];
  });
  return make_table(std::move(columns));
}

Table ReplicateJob::merge(std::span<const Table> parts) const {
  std::vector<Vector> columns(names_.size(), Vector(count_, not_a_number));
  for (const Table& part : parts) {
    if (part.rows() == 0) continue;
    if (part.names() != names_ || std::ranges::any_of(part.columns(), &Column::is_factor)) {
      throw_input_error("a part comes from another study: its columns should be {}",
                        format_quoted_list(names_));
    }
    for (std::size_t i = 0; i < part.rows(); ++i) {
      const double k = part.columns()[0].values()[i];
      if (!(k >= 0 && k < static_cast<double>(count_))) {
        throw_input_error("a part holds replicate {}, but the study has only {}", k, count_);
      }
      const auto row = static_cast<std::size_t>(k);
      if (!std::isnan(columns[0][row])) throw_input_error("replicate {} is in two parts", k);
      for (std::size_t j = 0; j < names_.size(); ++j) {
        columns[j][row] = part.columns()[j].values()[i];
      }
    }
  }
  for (std::size_t k = 0; k < count_; ++k) {
    if (std::isnan(columns[0][k])) throw_input_error("replicate {} is in no part", k);
  }
  return make_table(std::move(columns));
}

std::vector<NamedFit> make_fits(std::size_t total, Part part, const Execution& execution,
                                bool is_parallel,
                                const std::function<void(NamedFit&, const Execution&)>& fit_one) {
  const Range range = compute_part_range(part, total);
  std::vector<NamedFit> fits(range.count);
  const auto task = [&](std::size_t position, const Execution& inner) {
    NamedFit& named = fits[position - range.first];
    named.position = position;
    try {
      fit_one(named, inner);
    } catch (const InputError& error) {
      named.fit.reset();
      named.error_message = error.what();
    }
  };
  if (is_parallel) {
    // Iterate in reverse: the slowest families are listed last, and starting them first balances
    // the threads.
    const auto backwards = [&](std::size_t position, const Execution& inner) {
      task(2 * range.first + range.count - 1 - position, inner);
    };
    for_each_in_part(total, part, execution, "fits", backwards);
  } else {
    for (std::size_t i = 0; i < range.count; ++i) task(range.first + i, execution);
  }
  return fits;
}

void sort_and_check_fits(std::vector<NamedFit>& fits) {
  if (fits.empty()) throw_input_error("there are no fits to merge");
  std::ranges::sort(fits, {}, &NamedFit::position);
  for (std::size_t i = 0; i < fits.size(); ++i) {
    if (fits[i].position != i) throw_input_error("the parts must hold fit {} exactly once", i);
  }
  if (std::ranges::none_of(fits, [](const NamedFit& named) { return named.fit.has_value(); })) {
    throw InputError(fits.front().error_message);
  }
}

Status get_fit_status(const NamedFit& named) {
  return named.fit ? named.fit->status() : Status::failed;
}

std::string get_failure_reason(const NamedFit& named) {
  if (!named.fit) return named.error_message;
  const std::vector<std::string>& warnings = named.fit->warnings();
  return get_fit_status(named) == Status::converged || warnings.empty() ? "" : warnings.front();
}

double compute_proportion_std_error(double proportion, double trials) {
  return std::sqrt(proportion * (1 - proportion) / trials);
}

}  // namespace skewfit
