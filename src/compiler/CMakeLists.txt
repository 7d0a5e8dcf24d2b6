quern_library(quern_compiler SOURCES compiler.cpp elision.cpp hints.cpp library_models.cpp
          excerpts.cpp sections.cpp variant.cpp
  USES quern_frontend quern_frontend_c quern_normalize quern_lower quern_emit quern_emit_c quern_report)
