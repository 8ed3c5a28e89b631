// Regressions found by the snapshot fuzzer: invalid content with a valid checksum.
#include <gmock/gmock.h>

#include "engine/solver/snapshot.hpp"
#include "engine/term/encoding.hpp"
#include "engine/term/snapshot_error.hpp"
#include "tests/support/transcript.hpp"

namespace resolvent {
namespace {

using testing::Contains;
using testing::HasSubstr;

// Returns the error messages from restoring the session with each of its bytes replaced in turn.
std::vector<std::string> collect_restore_errors(std::string theory, char replacement) {
  const Program program = Program::built_in();
  Session session(program);
  EXPECT_EQ(transcribe_load(session, {.theory = std::move(theory)}), Transcript{});
  const std::string valid = save_session(session);
  std::vector<std::string> messages;
  for (std::size_t offset = 0, size = valid.size() - sizeof(std::uint64_t); offset < size;
       ++offset) {
    std::string bytes = valid;
    bytes[offset] = replacement;
    const std::uint64_t sum = checksum({bytes.data(), size});
    std::memcpy(&bytes[size], &sum, sizeof sum);
    try {
      restore_session(bytes, program);
    } catch (const BadSnapshot& error) {
      messages.emplace_back(error.what());
    }
  }
  return messages;
}

constexpr char kSeven = encode_zigzag(7) << kCellTagBits | static_cast<char>(CellTag::Integer);

TEST(CorruptSnapshot, AModeForAMissingArgumentIsRejected) {
  EXPECT_THAT(collect_restore_errors(":- table q(_, min).", kSeven),
              Contains(HasSubstr("a table's modes")));
}

TEST(CorruptSnapshot, ACellThatIsNotATermIsRejected) {
  constexpr auto kExtended = static_cast<char>(CellTag::Extended);
  constexpr char kBarrier = static_cast<char>(ExtendedTag::Barrier) << kCellTagBits | kExtended;
  EXPECT_THAT(collect_restore_errors("p(1).", kBarrier),
              Contains(HasSubstr("contains a cut barrier")));
  EXPECT_THAT(collect_restore_errors(":- nb_setval(v, a).", kExtended),
              Contains(HasSubstr("a stored value is a functor")));
}

TEST(CorruptSnapshot, AFlagWhoseTypeIsNotAnAtomIsRejected) {
  EXPECT_THAT(collect_restore_errors(":- create_prolog_flag(atom, a, [type(atom)]).", kSeven),
              Contains(HasSubstr("a flag is malformed")));
}

}  // namespace
}  // namespace resolvent
