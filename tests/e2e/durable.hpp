// A server that is started again and again on one store.
#pragma once

#include "tests/e2e/services.hpp"
#include "tests/e2e/theories.hpp"

namespace resolvent::e2e {

// Every reply waits for the store, and every request restores from it.
inline const Words kThroughTheStore = {"--evict-after-ms", "0"};
inline const std::string kGone = R"({"http":410,"error":{"code":"cursor_gone"}})";

class OnAFile : public testing::Test {
 protected:
  // Stops any server with SIGTERM first.
  void start(Words options = {}) {
    options.insert(options.end(), {"--store", file_});
    rest_.emplace(options);
  }
  void crash() { rest_->server.crash(); }
  std::uint16_t port() const { return rest_->server.port(); }

  Scratch folder_;
  std::string file_ = folder_ / "store.db";
  std::optional<Theories> rest_;
  ResumingClient talk_;
};

}  // namespace resolvent::e2e
