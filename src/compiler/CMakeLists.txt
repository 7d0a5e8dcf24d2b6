quern_library(quern_compiler SOURCES compiler.cpp USES quern_ir)
