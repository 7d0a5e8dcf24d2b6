#include "report/regions.h"

#include "analysis/guarded.h"
#include "report/wording.h"

#include <llvm/ADT/StringExtras.h>

namespace quern::report {
namespace {

using analysis::Poly;

class Printer {
public:
  explicit Printer(analysis::CallRegions &regions) : regions_(regions) {}

  std::string print(const Poly &value) {
    std::string text;
    for (const Poly::Term &term : llvm::reverse(value.terms())) {
      const std::int64_t size = std::abs(term.coefficient);
      if (term.coefficient < 0)
        text += text.empty() ? "-" : " - ";
      else if (!text.empty())
        text += " + ";
      if (size != 1 || term.monomial.empty())
        text += std::to_string(size) + (term.monomial.empty() ? "" : "*");
      text += print(term.monomial);
    }
    return text.empty() ? "0" : text;
  }

  /// An empty region is left out.
  void write(llvm::json::OStream &json, llvm::StringRef key, const analysis::Root &root,
             const analysis::Region &region) {
    std::vector<analysis::AtomId> subscripts;
    subscripts.reserve(root.strides.size());
    while (subscripts.size() < root.strides.size())
      subscripts.push_back(regions_.subscript(subscripts.size()));
    analysis::Sets &sets = regions_.sets();
    const auto textOf = [&](const analysis::Set &set) {
      sets.renewBudget();
      return set.is_empty() ? "" : sets.print(set, subscripts, [&](const analysis::Monomial &part) {
        return print(part);
      });
    };
    bool isExact = region.isExact;
    const auto text = analysis::guarded<std::string>([&] { return textOf(region.elements); },
                                                     [&](const analysis::Obstacle &) {
                                                       isExact = false;
                                                       sets.renewBudget();
                                                       return textOf(sets.all());
                                                     });
    if (!text.empty())
      json.attributeObject(key, [&] {
        json.attribute("elements", utf8(text));
        json.attribute("exact", isExact);
      });
  }

private:
  std::string print(const analysis::Monomial &product) {
    std::vector<std::string> factors;
    for (const analysis::AtomId id : product)
      factors.push_back(nameOf(id));
    return llvm::join(factors, "*");
  }

  std::string nameOf(analysis::AtomId id) {
    const analysis::Atom &atom = regions_.values()[id];
    if (atom.kind == analysis::AtomKind::Load && atom.variable->type == atom.type) {
      const auto [position, rest] = divide(atom.operands.front(), atom.type.bytes);
      if (rest == 0)
        return atom.variable->name + (atom.variable->isArray() ? "[" + print(position) + "]" : "");
    }
    return "_" + std::to_string(unnamed_.try_emplace(id, unnamed_.size() + 1).first->second);
  }

  analysis::CallRegions &regions_;
  std::map<analysis::AtomId, std::size_t> unnamed_;
};

} // namespace

void writeRegions(llvm::json::OStream &json, const ir::Procedure &procedure,
                  analysis::ProgramRegions &program) {
  analysis::CallRegions *regions = program.of(procedure);
  json.attribute("complete", regions != nullptr && !regions->isPartial());
  json.attributeArray("variables", [&] {
    if (regions == nullptr)
      return;
    Printer printer(*regions);
    for (const analysis::Root &root : regions->roots())
      json.object([&] {
        json.attribute("name", utf8(root.variable->name));
        json.attributeArray("strides", [&] {
          for (const Poly &stride : root.strides)
            json.value(utf8(printer.print(stride)));
        });
        printer.write(json, "read", root, regions->read(root));
        printer.write(json, "write", root, regions->written(root));
        printer.write(json, "in", root, regions->in(root));
        printer.write(json, "out", root, program.out(procedure, root));
      });
  });
}

} // namespace quern::report
