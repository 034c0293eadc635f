#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "skewfit/fit.hpp"

// Distributed fitting. The driver sends a sequence of requests to every partition; the caller only
// transports the messages. Partitions are stateless, so a lost reply can be recomputed on any
// worker.

namespace skewfit {

/// A request or a reply. Its content is private to one version of the library.
struct Message {
  Table rows;
  std::vector<double> numbers;
};

struct Partitions {
  /// The columns of every partition.
  std::vector<std::string> names;
  std::size_t count = 0;
  /// Returns `answer_for` of each partition, in order.
  std::function<std::vector<Message>(const Message& question)> ask;
};

/// The maximum likelihood fit to all the partitions' rows. The result holds none of them.
///
/// Replies are summed in partition order, so the result does not depend on which workers computed
/// them. Throws InputError, with the reason, for an option or an optimum that needs all rows in one
/// process.
Result fit(const Partitions& data, const std::string& formula, const FitOptions& options = {});

/// The reply of the partition at `index`, counted from 0. It must be given the same rows each time,
/// and the driver's formula and options.
Message answer_for(const Table& partition, std::size_t index, const std::string& formula,
                   const FitOptions& options, const Message& request);

}  // namespace skewfit
