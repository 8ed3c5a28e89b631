#include "tests/e2e/services.hpp"

#include <fcntl.h>
#include <grp.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <functional>
#include <random>
#include <sstream>
#include <thread>
#include <utility>

namespace resolvent::e2e {
namespace {

namespace fs = std::filesystem;

constexpr uid_t kNobody = 65534;

// Debian keeps these programs off the PATH.
std::string program(const std::string& name) {
  std::string found = fs::exists("/usr/sbin/" + name) ? "/usr/sbin/" + name : name;
  std::error_code none;
  for (const fs::directory_entry& release : fs::directory_iterator("/usr/lib/postgresql", none)) {
    if (fs::exists(release.path() / "bin" / name)) found = release.path() / "bin" / name;
  }
  return found;
}

void wait_for_daemon(const std::string& what, const std::function<bool()>& is_ready) {
  for (int tries = 0; !is_ready(); ++tries) {
    if (tries == 600) throw std::runtime_error(what + " did not start");
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

bool is_free(std::uint16_t port) {
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  const bool bound = bind(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  close(probe);
  return bound;
}

}  // namespace

// Below the range that the kernel hands out, so that it stays free while its server restarts.
std::uint16_t free_port() {
  for (std::random_device entropy;;) {
    const auto port = static_cast<std::uint16_t>(12'000 + entropy() % 20'000);
    if (is_free(port)) return port;
  }
}

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "resolvent-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr ||
      (geteuid() == 0 && chown(pattern.c_str(), kNobody, kNobody) != 0)) {
    throw std::runtime_error("cannot make " + pattern);
  }
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Daemon::Daemon(Words command, int stop_signal) : stop_signal_(stop_signal) {
  const std::vector<char*> argv = pointers_to(command);
  pid_ = fork();
  if (pid_ < 0) throw std::runtime_error("no process");
  if (pid_ != 0) return;
  if (geteuid() == 0 &&
      (setgroups(0, nullptr) != 0 || setgid(kNobody) != 0 || setuid(kNobody) != 0))
    _exit(126);
  prctl(PR_SET_PDEATHSIG, stop_signal);
  dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
  closefrom(STDERR_FILENO + 1);
  if (chdir("/") == 0) execvp(argv[0], argv.data());
  _exit(127);
}

Daemon::~Daemon() {
  if (pid_ == 0) return;
  kill(pid_, stop_signal_);
  wait();
}

bool Daemon::wait() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

PostgresServer::PostgresServer() {
  Daemon initdb({program("initdb"), "--no-sync", "--auth=trust", "--username=resolvent",
                 "--encoding=UTF8", "--locale=C", folder_ / "data"},
                SIGKILL);
  if (!initdb.wait()) throw std::runtime_error("initdb failed; is PostgreSQL installed?");
  start();
}

std::string PostgresServer::url() const {
  return "postgresql://resolvent@127.0.0.1:" + std::to_string(port_) + "/postgres";
}

// What a crashed process has written is still in the kernel, so the tests can do without fsync.
void PostgresServer::start() {
  process_.emplace(Words{program("postgres"), "-D", folder_ / "data", "-h", "127.0.0.1", "-p",
                         std::to_string(port_), "-k", "", "-F", "--log_min_messages=panic"},
                   SIGQUIT);
  wait_for_daemon("PostgreSQL",
                  [&] { return Daemon({program("pg_isready"), "-d", url()}, SIGKILL).wait(); });
}

bool PostgresServer::execute(const std::string& sql) const {
  return Daemon({program("psql"), "--no-psqlrc", "-d", url(), "-c", sql}, SIGKILL).wait();
}

Nginx::Nginx(std::uint16_t first_replica, std::uint16_t second_replica) {
  std::ostringstream text;
  text << std::ifstream(RESOLVENT_E2E_FOLDER "/../../deploy/compose/nginx.conf").rdbuf();
  std::string site = text.str();
  const auto aim = [&](const std::string& before, const std::string& address, std::uint16_t port) {
    site.replace(site.find(before + address) + before.size(), address.size(),
                 "127.0.0.1:" + std::to_string(port));
  };
  aim("server ", "replica-1:8080", first_replica);
  aim("server ", "replica-2:8080", second_replica);
  aim("listen ", "8080", port_);
  std::ofstream file(folder_ / "nginx.conf");
  file << "daemon off; master_process off; pid pid; events {} http { access_log off;";
  for (const char* kind : {"client_body", "proxy", "fastcgi", "uwsgi", "scgi"}) {
    file << kind << "_temp_path " << kind << ";";
  }
  file << site << "}\n" << std::flush;
  process_.emplace(Words{program("nginx"), "-e", "stderr", "-p", folder_ / "", "-c", "nginx.conf"},
                   SIGKILL);
  wait_for_daemon("nginx", [&] { return fs::exists(folder_ / "pid"); });
}

}  // namespace resolvent::e2e
