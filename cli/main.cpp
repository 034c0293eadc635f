#include <csignal>
#include <exception>
#include <new>

#include "cli/console.hpp"
#include "cli/parser.hpp"
#include "skewfit/storage.hpp"

namespace skewfit::cli {
namespace {

ExitCode run(const std::vector<std::string>& arguments) {
  try {
    const std::unique_ptr<Command> command = parse(arguments);
    return command ? command->run() : ExitCode::success;
  } catch (const WriteError& error) {
    print_error(error.what());
  } catch (const InputError& error) {
    print_error(error.what());
    return ExitCode::bad_input;
  } catch (const std::bad_alloc&) {
    print_error("out of memory");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return ExitCode::system_failure;
}

}  // namespace
}  // namespace skewfit::cli

int main(int argc, char** argv) {
  // A closed pipe, as after `| head`, ends the program quietly even if its parent ignores that.
  std::signal(SIGPIPE, SIG_DFL);
  return static_cast<int>(skewfit::cli::run({argv + 1, argv + argc}));
}
