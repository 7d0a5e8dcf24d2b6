// What the host compiler's flags mean, and which of them each of Quern's own compiler runs gets.
#pragma once

#include "driver/host/command.h"
#include "ir/source.h"

namespace quern::driver {

bool isLinkerFlag(llvm::StringRef flag);

/// Whether the flag has the compiler write other files than the object and its modules.
bool writesSideFiles(llvm::StringRef flag);

/// The flags that compile a source, and do nothing more.
Words compileFlags(const Words &flags);

/// A flag that changes the meaning of a program in a way that ir::Source cannot express.
std::optional<std::string> unmodelledFlag(const InputFile &input, const Words &flags);

/// A DEC intrinsic, such as IMOD, that the flags turn on and that one of `symbols` also names.
std::optional<std::string> shadowedDecIntrinsic(const Words &flags, const Words &symbols);

/// Whether it changes what preprocessed C means.
bool isDialectFlag(llvm::StringRef flag);

/// Fortran's `-std=` flag in force, if it takes GNU's extensions away.
std::optional<std::string> strictStandard(const Words &flags);

bool isPreprocessed(const InputFile &input, const Words &flags);

/// The last significant column of free form, or 0 for no limit.
int freeFormColumns(const Words &flags);

/// All of ir::Source but the text.
ir::Source describeSource(const InputFile &input, const Words &flags);

/// Where gfortran looks for INCLUDE files and modules, in order.
std::vector<fs::path> includeFolders(const InputFile &input, const Words &flags);

/// For a compiler that runs elsewhere than in `folder`. Module files are only read.
Words withAbsoluteFolders(const Words &flags, const fs::path &folder);

/// For the self-contained text of a source, as it was or rewritten.
Words rewrittenFlags(const ir::Source &source, const Words &flags);

/// For the file that Quern adds to a source.
Words addedFlags(const Words &flags);

/// What a link with these flags needs besides the runtime.
Words threadLinkFlags(const Words &flags);

} // namespace quern::driver
