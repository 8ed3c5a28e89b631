// A machine as part of a query's image.
#pragma once

namespace resolvent {

class ImageReader;
class ImageWriter;
class Machine;

// `machine` is stopped, is not a branch, and is used by no other thread.
struct MachineCodec {
  // Call before save(). It moves terms, and keeps Machine::term().
  static void collect(Machine& machine);
  static void save(Machine& machine, ImageWriter& out);
  // `machine` is new.
  static void restore(Machine& machine, ImageReader& in);
};

}  // namespace resolvent
