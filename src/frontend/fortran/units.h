// Turns the program units of one analysed file into Procedures.
#pragma once

#include "frontend/fortran/linker.h"
#include "frontend/fortran/parsed_file.h"
#include "frontend/fortran/survey.h"

namespace quern::frontend {

/// The files that define the modules it uses must have been translated already.
void translateUnits(const ParsedFile &file, const Outline &outline, Linker &linker);

} // namespace quern::frontend
