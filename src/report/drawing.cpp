#include "report/drawing.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <set>

namespace quern::report {
namespace {

using llvm::formatv;

constexpr int BoxWidth = 150;
constexpr int BoxHeight = 38;
constexpr int ColumnStep = 166;
constexpr int RowStep = 66;
constexpr std::size_t LongestLabel = 20;

struct Box {
  int row = 0;
  int x = 0;
  /// All that it follows, and those among them that no other implies.
  std::set<std::size_t> ancestors;
  std::set<std::size_t> parents;

  [[nodiscard]] int y() const { return (row * RowStep) + 1; }
};

/// Each box stands a row below the lowest that it follows.
std::vector<Box> layOut(const llvm::json::Array &macrotasks) {
  std::vector<Box> boxes;
  std::map<int, int> filled;
  for (const llvm::json::Value &task : macrotasks) {
    Box box;
    for (const llvm::json::Value &number : *task.getAsObject()->getArray("after")) {
      const std::size_t earlier = *number.getAsInteger() - 1;
      box.parents.insert(earlier);
      box.ancestors.insert(boxes[earlier].ancestors.begin(), boxes[earlier].ancestors.end());
      box.row = std::max(box.row, boxes[earlier].row + 1);
    }
    std::erase_if(box.parents, [&](std::size_t parent) { return box.ancestors.contains(parent); });
    box.ancestors.insert(box.parents.begin(), box.parents.end());
    box.x = (filled[box.row]++ * ColumnStep) + 1;
    boxes.push_back(box);
  }
  return boxes;
}

/// One that skips a row bends into the gap between two columns.
std::string drawEdge(const Box &from, const Box &to) {
  const int x1 = from.x + (BoxWidth / 2), y1 = from.y() + BoxHeight;
  const int x2 = to.x + (BoxWidth / 2), y2 = to.y();
  const int gap = to.x + BoxWidth + ((ColumnStep - BoxWidth) / 2);
  constexpr int Bend = (RowStep - BoxHeight) / 2;
  const std::string detour = formatv("L{0} {1}L{0} {2}", gap, y1 + Bend, y2 - Bend);
  return formatv(R"(<path d="M{0} {1}{2}L{3} {4}"/><circle cx="{3}" cy="{4}" r="3"/>)", x1, y1,
                 to.row > from.row + 1 ? detour : "", x2, y2);
}

} // namespace

std::string drawGraph(const llvm::json::Array &macrotasks, const std::string &anchor) {
  const std::vector<Box> boxes = layOut(macrotasks);
  std::string nodes, edges;
  int width = 0, height = 0;
  for (const auto [position, box] : llvm::enumerate(boxes)) {
    const llvm::json::Object &task = *macrotasks[position].getAsObject();
    nodes += formatv(R"(<a href="#{0}{1}"><title>starts {2}</title>)"
                     R"(<rect x="{3}" y="{4}" width="{5}" height="{6}" rx="5"/>)"
                     R"(<text x="{7}" y="{4}" dy="16">{8}. {9}</text>)"
                     R"(<text x="{7}" y="{4}" dy="31">line {1}</text></a>)",
                     anchor, *task.getInteger("line"), escapeHtml(*task.getString("starts")), box.x,
                     box.y(), BoxWidth, BoxHeight, box.x + (BoxWidth / 2), position + 1,
                     escapeHtml(task.getString("kind")->take_front(LongestLabel)));
    for (const std::size_t parent : box.parents)
      edges += drawEdge(boxes[parent], box);
    width = std::max(width, box.x + ColumnStep);
    height = std::max(height, box.y() + BoxHeight + 1);
  }
  return formatv(R"(<svg role="img" aria-label="macrotask graph" width="{0}" height="{1}">)"
                 "{2}{3}</svg>",
                 width, height, nodes, edges);
}

std::string escapeHtml(llvm::StringRef bytes) {
  const bool isUtf8 = llvm::json::isUTF8(bytes);
  std::string text;
  for (const unsigned char byte : bytes.bytes())
    if (llvm::StringRef("&<>\"'").contains(byte) || (byte > 127 && !isUtf8))
      text += "&#" + std::to_string(byte) + ";";
    else if (byte != '\r' && byte != '\0')
      text += byte;
  return text;
}

} // namespace quern::report
