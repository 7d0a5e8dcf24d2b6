#include "driver/foreign/declarations.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>

namespace quern::driver::foreign {
namespace {

using llvm::StringRef;

/// The bit of `!GCC$ ATTRIBUTES NO_ARG_CHECK`.
constexpr int noArgumentCheck = 1 << 5;

[[noreturn]] void unsupported(const std::string &what) {
  throw Failure("Quern cannot describe " + what);
}

std::string lower(const std::string &word) { return StringRef(word).lower(); }

std::string list(const Words &items) { return llvm::join(items, ", "); }

/// `0.8@1` is hexadecimal, times 16 to that power.
std::string realLiteral(StringRef text, const std::string &kind) {
  const std::string sign = text.consume_front("-") ? "-" : "";
  auto [digits, exponent] = text.split('@');
  std::int64_t power = 0;
  llvm::APFloat value(llvm::APFloat::IEEEquad());
  if (!llvm::to_integer(exponent, power, 10) ||
      llvm::errorToBool(value
                            .convertFromString("0x" + digits.str() + "p" + llvm::itostr(4 * power),
                                               llvm::APFloat::rmNearestTiesToEven)
                            .takeError()))
    unsupported("the number " + text.str());
  llvm::SmallString<64> decimal;
  value.toString(decimal, 0, 0);
  return sign + decimal.str().str() + "_" + kind;
}

/// The least integer of a kind has no literal.
std::string integerLiteral(StringRef text, const std::string &kind) {
  if (!text.starts_with("-") || !text.ends_with("8"))
    return text.str() + "_" + kind;
  return "(" + text.drop_back().str() + "7_" + kind + " - 1_" + kind + ")";
}

std::string stringLiteral(StringRef text) {
  std::string result = "'";
  while (!text.empty()) {
    if (unsigned code = 0;
        text.starts_with("\\U") && llvm::to_integer(text.substr(2, 8), code, 16)) {
      result += "' // char(" + std::to_string(code) + ") // '";
      text = text.substr(10);
      continue;
    }
    text.consume_front("\\");
    result += text.starts_with("'") ? "''" : text.take_front();
    text = text.substr(1);
  }
  return result + "'";
}

enum class Role : std::uint8_t { Stored, Dummy, Result };

/// A variable, a component, a dummy or a result.
struct Object {
  std::string name;
  Node type;
  Node shape;
  Node attributes;
  Role role = Role::Stored;
};

struct Component : Object {
  Node initial;
};

Component componentOf(const Node &node) {
  // The lists between the shape and the attributes are for parameterized types.
  return {{node[1].text, node[2], node[3], node[6]}, node.size() > 8 ? node[8] : Node()};
}

class Printer {
public:
  Printer(const Symbol &symbol, const Importer &import) : file(*symbol.file), import(import) {}

  std::string declare(const Object &object, const std::string &extra = "") {
    const Node &own = object.attributes;
    for (const char *flag : {"CODIMENSION", "CRAY_POINTER", "CRAY_POINTEE", "THREADPRIVATE"})
      if (own.has(flag))
        unsupported(object.name + ", which is " + flag);
    if ((own[5].number() & noArgumentCheck) != 0)
      return std::string("type(*), dimension(..)") + (own.has("OPTIONAL") ? ", optional" : "") +
             (own[1].text == "IN" ? ", intent(in) :: " : " :: ") + object.name;
    Words words;
    if (own[0].text == "PROCEDURE") {
      const bool isTyped =
          own.has("FUNCTION") && object.type[0].text != "UNKNOWN" && object.shape.empty();
      words = {"procedure(" + (isTyped ? typeOf(object, false) : "") + ")"};
      if (own.has("PROC_POINTER"))
        words.emplace_back("pointer");
    } else {
      words = dataAttributes(object);
    }
    for (const char *flag : {"OPTIONAL", "VALUE", "TARGET", "VOLATILE", "ASYNCHRONOUS"})
      if (own.has(flag))
        words.push_back(lower(flag));
    if (own[1].text != "UNKNOWN-INTENT")
      words.push_back("intent(" + lower(own[1].text) + ")");
    return list(words) + extra + " :: " + object.name;
  }

  std::string expression(const Node &node) {
    const std::string &form = node[0].text;
    if (form == "CONSTANT")
      return constant(node);
    if (form == "NULL")
      return "null()";
    if (form == "STRUCTURE")
      return structure(file.symbol(node[1][1]), node[3]);
    if (form == "VARIABLE" && node[4].empty() && file.symbol(node[3]).is("DUMMY"))
      return file.symbol(node[3]).name;
    static const std::map<std::string, std::string> signs{
        {"PLUS", " + "}, {"MINUS", " - "}, {"TIMES", " * "}, {"DIVIDE", " / "}};
    if (form == "OP" && signs.contains(node[3].text))
      return "(" + expression(node[4]) + signs.at(node[3].text) + "(" + expression(node[5]) + "))";
    if (form != "ARRAY" || node[3].empty())
      unsupported("an expression");
    Words elements, extents;
    for (const Node &element : node[3].items) {
      if (!element[1].empty())
        unsupported("an implied DO");
      elements.push_back(expression(element[0]));
    }
    if (node[2].number() <= 1)
      return "[" + list(elements) + "]";
    for (const Node &extent : node[4].items)
      extents.push_back(extent.text);
    return "reshape([" + list(elements) + "], [" + list(extents) + "])";
  }

  std::string bindings(const Symbol &type) {
    if (type.bindings.empty())
      return "";
    std::string text;
    for (const Node &finalizer : type.bindings[0].items)
      text += "final :: " + import(file.symbol(finalizer), false) + "\n";
    for (const Node &entry : type.bindings[1].items)
      if (llvm::isAlpha(entry[0].text[0]))
        text += binding(entry[0].text, entry[1]);
    for (const Node &entry : type.bindings[2].items)
      text += binding("operator(." + entry[0].text + ".)", entry[1]);
    for (const Node &entry : type.bindings[3].items)
      text += binding(operatorNamed(entry[0].text), entry[1]);
    return text.empty() ? "" : "contains\n" + text;
  }

private:
  /// (access overriding passing generic pointer pass-name pass-position target)
  std::string binding(const std::string &name, const Node &node) {
    if (node[3].text == "GENERIC") {
      Words specifics;
      for (std::size_t i = 1; i < node[7].size(); i += 2)
        specifics.push_back(node[7][i].text);
      return "generic :: " + name + " => " + list(specifics) + "\n";
    }
    const std::string target = import(file.symbol(node[7]), false);
    const std::string passing = node[2].text == "NOPASS" ? "nopass"
                                : node[5].text.empty()   ? "pass"
                                                         : "pass(" + node[5].text + ")";
    return node[1].text == "DEFERRED"
               ? "procedure(" + target + "), deferred, " + passing + " :: " + name + "\n"
               : "procedure, " + passing + " :: " + name + " => " + target + "\n";
  }

  std::string constant(const Node &node) const {
    const std::string &type = node[1][0].text, &kind = node[1][1].text;
    if (type == "INTEGER")
      return integerLiteral(node[3].text, kind);
    if (type == "REAL")
      return realLiteral(node[3].text, kind);
    if (type == "COMPLEX")
      return "(" + realLiteral(node[3].text, kind) + ", " + realLiteral(node[4].text, kind) + ")";
    if (type == "LOGICAL")
      return (node[3].number() != 0 ? ".true._" : ".false._") + kind;
    if (type != "CHARACTER" || kind != "1")
      unsupported("a constant of type " + type);
    return stringLiteral(node[4].text);
  }

  std::string structure(const Symbol &type, const Node &values) {
    if (type.home == "__iso_c_binding")
      return import({.name = "c_null_" + type.name.substr(2), .home = type.home}, true);
    Words given;
    for (auto [component, value] : llvm::zip(type.components.items, values.items))
      if (!value[0].empty() && llvm::isAlpha(component[1].text[0]))
        given.push_back(component[1].text + "=" + expression(value[0]));
    return import(type, true) + "(" + list(given) + ")";
  }

  /// Nothing for a bound or a length that is absent, or that only the callee needs.
  std::optional<std::string> size(const Node &node, Role role) {
    try {
      return node.empty() ? std::nullopt : std::optional(expression(node));
    } catch (const Failure &) {
      if (role == Role::Stored)
        throw;
      return std::nullopt;
    }
  }

  std::string typeOf(const Object &object, bool isIndirect, const char *keyword = "type") {
    const std::string &type = object.type[0].text;
    if (type == "ASSUMED")
      return "type(*)";
    if (type == "DERIVED") {
      const Symbol &derived = file.symbol(object.type[1]);
      return keyword +
             ("(" + (derived.is("UNLIMITED_POLY") ? "*" : import(derived, !isIndirect)) + ")");
    }
    if (!llvm::is_contained({"INTEGER", "REAL", "COMPLEX", "LOGICAL", "CHARACTER"}, type))
      unsupported("the type of " + object.name);
    const std::string start = lower(type) + "(kind=" + object.type[1].text;
    if (type != "CHARACTER")
      return start + ")";
    const auto length =
        object.type[6].empty() ? std::nullopt : size(object.type[6][0], object.role);
    const bool isDeferred = object.type.has("DEFERRED_CL") || object.role == Role::Result;
    return start + ", len=" + length.value_or(isDeferred ? ":" : "*") + ")";
  }

  std::string dimensions(const Object &object) {
    const std::string &form = object.shape[2].text;
    if (form == "ASSUMED_RANK")
      return "..";
    const std::size_t rank = object.shape[0].number();
    Words bounds(rank, ":");
    if (form == "DEFERRED" || form == "ASSUMED_SHAPE")
      return list(bounds);
    for (std::size_t i = 0; i < rank; ++i) {
      const auto first = size(object.shape[3 + 2 * i], object.role);
      const auto last = size(object.shape[4 + 2 * i], object.role);
      if (!last && object.role == Role::Result)
        return list(Words(rank, ":"));
      bounds[i] = first && last ? *first + ":" + *last : "1";
      if (i + 1 == rank && !(first && last))
        bounds[i] = "*";
    }
    return list(bounds);
  }

  Words dataAttributes(Object object) {
    // A polymorphic object is a structure whose first component has its declared type and shape.
    const bool isClass = object.type[0].text == "CLASS";
    if (isClass) {
      const Component data = componentOf(file.symbol(object.type[1]).components[0]);
      object = {object.name, data.type, data.shape, data.attributes, object.role};
    }
    const bool isPointer = object.attributes.has(isClass ? "CLASS_POINTER" : "POINTER");
    const bool isAllocatable = object.attributes.has("ALLOCATABLE");
    Words words{typeOf(object, isPointer || isAllocatable, isClass ? "class" : "type")};
    if (!object.shape.empty())
      words.push_back("dimension(" + dimensions(object) + ")");
    // A result whose size only the callee knows passes for an allocatable one.
    const bool isOpen = object.role == Role::Result &&
                        (words.front().ends_with(":)") || words.back().ends_with(":)"));
    if (isPointer || isAllocatable || isOpen)
      words.emplace_back(isPointer ? "pointer" : "allocatable");
    if (object.attributes.has("CONTIGUOUS"))
      words.emplace_back("contiguous");
    return words;
  }

  const ModuleFile &file;
  const Importer &import;
};

Object objectOf(const Symbol &symbol, const std::string &name, Role role) {
  return {name, symbol.type, symbol.shape, symbol.attributes, role};
}

std::string bindSuffix(const Symbol &symbol) {
  return symbol.label.empty() ? "bind(c)" : "bind(c, name='" + symbol.label + "')";
}

} // namespace

std::string declareObject(const Symbol &symbol, const std::string &name, const Importer &import) {
  Printer printer(symbol, import);
  const Object object = objectOf(symbol, name, Role::Stored);
  if (symbol.flavor() == "PARAMETER")
    return printer.declare(object, ", parameter") + " = " + printer.expression(symbol.value) + "\n";
  return printer.declare(object, symbol.is("IS_BIND_C") ? ", " + bindSuffix(symbol) : "") + "\n";
}

std::string defineType(const Symbol &type, const Importer &import) {
  if (type.is("PDT_TEMPLATE") || type.is("PDT_TYPE"))
    unsupported("the parameterized type " + type.name);
  Printer printer(type, import);
  llvm::ArrayRef<Node> components = type.components.items;
  std::string text = "type";
  if (type.attributes[6].number() > 0) {
    text += ", extends(" + import(type.file->symbol(type.components[0][2][1]), true) + ")";
    components = components.drop_front();
  }
  text += std::string(type.is("ABSTRACT") ? ", abstract" : "") +
          (type.is("IS_BIND_C") ? ", bind(c)" : "") + " :: " + type.name +
          (type.is("SEQUENCE") ? "\nsequence\n" : "\n");
  for (const Node &node : components) {
    const Component component = componentOf(node);
    if (!llvm::isAlpha(component.name[0]))
      continue;
    std::string line =
        printer.declare(component, component.attributes.has("PROC_POINTER") ? ", nopass" : "");
    if (!component.initial.empty() && !StringRef(line).contains(", allocatable"))
      line += (StringRef(line).contains(", pointer") ? " => " : " = ") +
              printer.expression(component.initial);
    text += line + "\n";
  }
  return text + printer.bindings(type) + "end type\n";
}

std::string declareProcedure(const Symbol &procedure, const Importer &import) {
  Printer printer(procedure, import);
  const bool isInModule = procedure.attributes[2].text == "MODULE-PROC" &&
                          (!procedure.is("EXTERNAL") || procedure.is("MODULE_PROCEDURE")) &&
                          !procedure.is("ABSTRACT");
  if (procedure.attributes[3].text == "UNKNOWN" || procedure.type[2].number() != 0)
    return printer.declare(objectOf(procedure, procedure.name, Role::Stored)) + "\n";

  Words names;
  // The bounds of the arrays name the scalars.
  std::string scalars, others;
  bool isPure = procedure.is("PURE");
  for (const Node &id : procedure.dummies.items) {
    const Symbol &dummy = procedure.file->symbol(id);
    names.push_back(dummy.name);
    isPure &= dummy.flavor() != "PROCEDURE";
    (dummy.shape.empty() && dummy.type[0].text == "INTEGER" ? scalars : others) +=
        printer.declare(objectOf(dummy, dummy.name, Role::Dummy)) + "\n";
  }
  const std::string kind = procedure.is("FUNCTION") ? "function" : "subroutine";
  std::string head = kind + " " + procedure.name + "(" + list(names) + ") ";
  if (procedure.is("FUNCTION")) {
    const Symbol &own =
        procedure.result != 0 ? procedure.file->symbol(procedure.result) : procedure;
    Object result = objectOf(own, "quern_result", Role::Result);
    if (!own.is("PROC_POINTER"))
      result.attributes.items[0].text = "VARIABLE";
    others += printer.declare(result) + "\n";
    head += "result(quern_result) ";
  }
  return std::string(procedure.is("ABSTRACT") ? "abstract " : "") + "interface\n" +
         (isPure                      ? "pure "
          : procedure.is("ELEMENTAL") ? "impure "
                                      : "") +
         (procedure.is("ELEMENTAL") ? "elemental " : "") + (isInModule ? "module " : "") + head +
         (procedure.is("IS_BIND_C") ? bindSuffix(procedure) : "") +
         (isInModule ? "\n" : "\nimport\n") + scalars + others + "end " + kind +
         "\nend interface\n";
}

} // namespace quern::driver::foreign
