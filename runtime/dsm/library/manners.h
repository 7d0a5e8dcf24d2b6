// How the program calls a function of a library. The link chooses for each that it names.
#pragma once

namespace quern::runtime::dsm {

enum Manner : unsigned short {
  /// It uses state of the process, so rank 0 performs it.
  OnRankZero = 1,
  /// It hands its pointers to the kernel.
  EntersKernel = 2,
  /// The blocks that it allocates are the caller's.
  Allocates = 4,
  /// It returns a string of the library's own, of which the caller gets a shared copy.
  ReturnsText = 8,
  /// It is getline or getdelim.
  ReadsLine = 16,
  /// It belongs to Fortran's input and output, whose buffers and locks must not be shared.
  UsesUnits = 32,
  /// Its first argument describes a READ or WRITE, which any rank can do on an internal file.
  Transfers = 64,
  /// It returns a time, or the next entry of a folder, in the library's data.
  ReturnsTime = 128,
  ReturnsEntry = 256,
  /// It sets something that each process has of its own.
  OnAllRanks = 512,
};

} // namespace quern::runtime::dsm
