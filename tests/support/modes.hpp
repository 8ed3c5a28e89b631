// The ways of running a query. Each must give the same answers.
#pragma once

#include <array>

#include "tests/support/snapshot_round_trip.hpp"
#include "tests/support/transcript.hpp"

namespace resolvent {

struct Mode {
  const char* name;
  SessionOptions session;
  TranscriptOptions transcript;
  Native native = Native::Off;
  // Whether it needs a Relocator, which then chooses the tier.
  bool restores = false;
};

inline const std::array kModes{
    Mode{"plain"},
    Mode{"stress", {.stress = true}},
    Mode{"sliced", {}, {.slice = Clock::duration::zero(), .calls = 3, .suspends = true}},
    Mode{"concurrent", {}, {.workers = 3, .share_after_calls = 5}, Native::Auto},
    Mode{"native", {}, {}, Native::Always},
    Mode{"native_stress", {.stress = true}, {.calls = 7, .suspends = true}, Native::Always},
    Mode{"traced", {}, {.traces = true}},
    Mode{.name = "restored", .restores = true},
    Mode{.name = "restored_concurrent",
         .transcript = {.workers = 2, .share_after_calls = 2},
         .restores = true},
    Mode{.name = "restored_explained_stress",
         .session = {.stress = true},
         .transcript = {.traces = true, .explains = true},
         .restores = true},
};

// A program, and the options that run queries on it in one mode.
class Stage {
 public:
  using MakeProgram = Program (*)(Native);

  explicit Stage(const Mode& mode, MakeProgram built_in = Program::built_in) : mode(mode) {
    this->mode.transcript.timeout = std::chrono::minutes(1);
    if (mode.restores) {
      relocator_.emplace(built_in(Native::Off), built_in(Native::Always));
    } else {
      program_ = built_in(mode.native);
    }
  }

  Session new_session() const {
    return Session(relocator_ ? relocator_->program() : program_, mode.session);
  }

  // Later sessions start where this one ended.
  void keep(Session session) {
    program_ = std::move(session).freeze();
    if (relocator_) relocator_->adopt(program_);
  }

  // Valid while the stage stays where it is.
  TranscriptOptions options() {
    TranscriptOptions options = mode.transcript;
    options.relocator = relocator_ ? &*relocator_ : nullptr;
    options.restored_session = mode.session;
    return options;
  }

  Mode mode;

 private:
  // A relocator has its own.
  Program program_{nullptr};
  std::optional<Relocator> relocator_;
};

}  // namespace resolvent
