quern_library(quern_emit
  SOURCES
    fortran/declarations.cpp
    fortran/expressions.cpp
    fortran/lines.cpp
    fortran/origins.cpp
    fortran/preludes.cpp
    fortran/procedures.cpp
    fortran/scope.cpp
    fortran/splicer.cpp
    fortran/statements.cpp
    fortran/surroundings.cpp
  USES quern_ir)
