#include <malloc.h>
#include <sys/resource.h>

#include <csignal>
#include <iostream>

#include "server/server.hpp"

namespace resolvent::server {
namespace {

// The usual soft limit of 1024 is far below --max-connections.
void raise_file_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// By default malloc raises both thresholds after a large allocation, and then retains up to 64 MiB
// of freed memory per thread.
void set_malloc_thresholds() {
  constexpr int kMmapThresholdBytes = 2 << 20;
  mallopt(M_MMAP_THRESHOLD, kMmapThresholdBytes);
  mallopt(M_TRIM_THRESHOLD, 2 * kMmapThresholdBytes);
}

}  // namespace

void serve(Program program, const Options& options) {
  raise_file_descriptor_limit();
  set_malloc_thresholds();
  std::signal(SIGPIPE, SIG_IGN);
  // A write past RLIMIT_FSIZE then fails with an error instead of killing the process.
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  const Server server(std::move(program), options);
  const bool is_token_configured = !options.token.empty() || !options.token_file.empty();
  if (!is_token_configured && !server.token().empty())
    std::cout << "token: " << server.token() << '\n';
  std::cout << "listening on " << server.url() << '\n' << std::flush;
  int signal_number = 0;
  sigwait(&signals, &signal_number);
}

}  // namespace resolvent::server
