quern_library(quern_emit_c
  SOURCES calls.cpp emit.cpp expressions.cpp lines.cpp outline.cpp places.cpp procedures.cpp
          scope.cpp statements.cpp unit.cpp
  USES quern_ir)
