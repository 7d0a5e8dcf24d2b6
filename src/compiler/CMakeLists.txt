quern_library(quern_compiler SOURCES compiler.cpp
  USES quern_frontend quern_lower quern_emit quern_report)
