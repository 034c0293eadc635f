#pragma once

#include <string>
#include <utility>
#include <vector>

namespace skewfit::test {

/// Pairs of a family and one that contains it, and so must fit any data at least as well.
inline const std::vector<std::pair<std::string, std::string>> nested_families{
    {"normal", "t"},    {"normal", "ep"}, {"normal", "esn"}, {"laplace", "ep"},
    {"laplace", "esl"}, {"t", "gt"},      {"t", "est"},      {"ep", "gt"},
    {"ep", "esep"},     {"esn", "esep"},  {"esn", "est"},    {"esl", "esep"},
    {"gt", "esgt"},     {"est", "esgt"},  {"esep", "esgt"},  {"logistic", "gtl"}};

}  // namespace skewfit::test
