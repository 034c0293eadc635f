#include "cli/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <system_error>

#include "io/write_csv.hpp"
#include "skewfit/output.hpp"

namespace skewfit::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr const char* erase_line = "\r\x1b[K";

const Clock::time_point start = Clock::now();
constexpr Clock::duration progress_delay = 500ms;
Clock::duration next_progress = progress_delay;
bool is_progress_shown = false;

void clear_progress() {
  if (is_progress_shown) std::fputs(erase_line, stderr);
  is_progress_shown = false;
}

// A message may quote file contents, so control characters other than line feeds are replaced.
void print_message(std::string_view label, std::string_view message) {
  std::string text = fmt::format("skewfit: {}: ", label);
  for (const char c : message) text += c == '\n' ? "\n" : printable({&c, 1});
  clear_progress();
  std::fputs((text + '\n').c_str(), stderr);
}

}  // namespace

void print(std::string_view text) {
  clear_progress();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

void print_csv(const Table& table) {
  clear_progress();
  io::write_csv(table, stdout);
}

void print_note(std::string_view message) { print_message("note", message); }
void print_warning(std::string_view message) { print_message("warning", message); }
void print_error(std::string_view message) { print_message("error", message); }

bool is_interactive() { return isatty(STDOUT_FILENO) != 0 && isatty(STDERR_FILENO) != 0; }

void show_progress(const Progress& progress) {
  static const bool is_terminal = isatty(STDERR_FILENO) != 0;
  if (!is_terminal) return;
  const Clock::duration elapsed = Clock::now() - start;
  if (elapsed < next_progress) return;
  next_progress = elapsed + 100ms;
  const std::string count =
      progress.total > 0 ? fmt::format(" {} of {}", progress.done, progress.total) : "";
  const std::string line =
      fmt::format("{}{}{} ({} s)", erase_line, progress.task.empty() ? "working" : progress.task,
                  count, elapsed / 1s);
  std::fputs(line.c_str(), stderr);
  is_progress_shown = true;
}

}  // namespace skewfit::cli
