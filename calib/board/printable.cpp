// Lays a board out on a page, and writes that page as PDF or SVG.
#include <fmt/core.h>

#include <cmath>
#include <vector>

#include "calib/board/board.hpp"
#include "rangeline/error.hpp"

namespace rangeline::calib {
namespace {

using Eigen::Vector2d;

/// The shapes on a page. Positions are in millimetres from its top left corner.
struct Drawing {
  struct Box {
    Vector2d corner;
    Vector2d size;
  };
  struct Label {
    Vector2d start;
    std::string text;  ///< Has no characters that PDF or SVG would need escaped.
  };
  Vector2d page;
  std::vector<Box> boxes;
  std::vector<Vector2d> discs;
  double disc_radius = 0;
  std::vector<Label> labels;
};

constexpr double margin_mm = 10;
constexpr double footer_mm = 12;
constexpr double text_mm = 2.8;

Vector2d landscape_mm(Paper paper) {
  constexpr std::array<std::array<double, 2>, paper_names.size()> sizes{{{},
                                                                         {297, 210},
                                                                         {279.4, 215.9},
                                                                         {420, 297},
                                                                         {431.8, 279.4},
                                                                         {594, 420},
                                                                         {841, 594},
                                                                         {1189, 841}}};
  return Vector2d(sizes[static_cast<std::size_t>(paper)].data());
}

/// The pattern's size. It reaches one square beyond its outermost marks.
Vector2d pattern_mm(const Board& board) {
  const Vector2d last(board.position_m(board.grid.columns - 1, 1).x(),
                      board.position_m(0, board.grid.rows - 1).y());
  return 1000 * (last.array() + 2 * board.square_m);
}

Vector2d page_mm(const Board& board, Paper paper) {
  const Vector2d pattern = pattern_mm(board);
  return pattern.x() >= pattern.y() ? landscape_mm(paper) : landscape_mm(paper).reverse().eval();
}

/// The largest factor by which the board could be scaled and still fit on the paper.
double largest_scale(const Board& board, Paper paper) {
  const Vector2d room = page_mm(board, paper) - Vector2d(2 * margin_mm, 2 * margin_mm + footer_mm);
  return room.cwiseQuotient(pattern_mm(board)).minCoeff();
}

void draw_footer(const Board& board, Drawing& drawing) {
  const Vector2d zero(margin_mm + 4, drawing.page.y() - margin_mm);
  constexpr double pen_mm = 0.16;
  for (int mm = 0; mm <= 100; ++mm) {
    const double height = mm % 10 == 0 ? 4 : mm % 5 == 0 ? 3 : 2;
    drawing.boxes.push_back({zero + Vector2d(mm - pen_mm / 2, -height), {pen_mm, height}});
  }
  drawing.boxes.push_back({zero, {100, pen_mm}});
  drawing.labels.push_back(
      {zero + Vector2d(104, -3.6), "Print at 100%: this ruler must be 100 mm long."});
  drawing.labels.push_back({zero + Vector2d(104, 0), board_options_text(board)});
}

Drawing draw(const Board& board, Paper asked) {
  Drawing drawing{.page = page_mm(board, paper_for(board, asked))};
  const double square_mm = 1000 * board.square_m;
  const Vector2d corner = (drawing.page - pattern_mm(board) - Vector2d(0, footer_mm)) / 2;
  const bool squares = board.pattern == Pattern::chessboard;
  drawing.disc_radius = (board.pattern == Pattern::acircles ? 0.4 : 0.28) * square_mm;
  for (int row = 0; row < board.grid.rows + (squares ? 1 : 0); ++row) {
    for (int column = 0; column < board.grid.columns + (squares ? 1 : 0); ++column) {
      const Vector2d at = corner + 1000 * board.position_m(column, row);
      if (!squares) drawing.discs.emplace_back(at.array() + square_mm);
      if (squares && (row + column) % 2 == 0) drawing.boxes.push_back({at, {square_mm, square_mm}});
    }
  }
  draw_footer(board, drawing);
  return drawing;
}

/// The page's content stream. PDF has no circles, so each disc is a stroke of zero length with
/// round ends.
std::string pdf_content(const Drawing& drawing, double points_per_mm) {
  std::string content = fmt::format("{0:.8f} 0 0 -{0:.8f} 0 {1:.4f} cm\n", points_per_mm,
                                    drawing.page.y() * points_per_mm);
  for (const auto& [corner, size] : drawing.boxes) {
    content += fmt::format("{:.4f} {:.4f} {:.4f} {:.4f} re f\n", corner.x(), corner.y(), size.x(),
                           size.y());
  }
  content += fmt::format("1 J {:.4f} w\n", 2 * drawing.disc_radius);
  for (const Vector2d& centre : drawing.discs) {
    content += fmt::format("{0:.4f} {1:.4f} m {0:.4f} {1:.4f} l S\n", centre.x(), centre.y());
  }
  for (const auto& [start, text] : drawing.labels) {
    content += fmt::format("BT /F1 {} Tf 1 0 0 -1 {:.4f} {:.4f} Tm ({}) Tj ET\n", text_mm,
                           start.x(), start.y(), text);
  }
  return content;
}

}  // namespace

Paper paper_for(const Board& board, Paper asked) {
  const std::vector<Paper> choices =
      asked == Paper::automatic ? std::vector{Paper::a4, Paper::a3, Paper::a2, Paper::a1, Paper::a0}
                                : std::vector{asked};
  for (const Paper paper : choices) {
    if (largest_scale(board, paper) >= 1) return paper;
  }
  throw Error(fmt::format(
      "a {} with squares of {:g} mm does not fit on {} paper.\nUse --square {:g}mm, or fewer "
      "squares.",
      describe(board), 1000 * board.square_m, paper_names[static_cast<std::size_t>(choices.back())],
      std::floor(1000 * board.square_m * largest_scale(board, choices.back()))));
}

std::string board_pdf(const Board& board, Paper paper) {
  constexpr double points_per_mm = 72 / 25.4;
  const Drawing drawing = draw(board, paper);
  const std::string content = pdf_content(drawing, points_per_mm);
  const std::array<std::string, 5> objects{
      "<< /Type /Catalog /Pages 2 0 R /ViewerPreferences << /PrintScaling /None >> >>",
      "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
      fmt::format("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {:.4f} {:.4f}] /Contents 4 0 R "
                  "/Resources << /Font << /F1 5 0 R >> >> >>",
                  drawing.page.x() * points_per_mm, drawing.page.y() * points_per_mm),
      fmt::format("<< /Length {} >>\nstream\n{}\nendstream", content.size(), content),
      "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"};

  std::string file = "%PDF-1.6\n";
  std::string index = fmt::format("xref\n0 {}\n0000000000 65535 f \n", objects.size() + 1);
  for (std::size_t i = 0; i < objects.size(); ++i) {
    index += fmt::format("{:010} 00000 n \n", file.size());
    file += fmt::format("{} 0 obj\n{}\nendobj\n", i + 1, objects[i]);
  }
  return fmt::format("{}{}trailer\n<< /Size {} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", file, index,
                     objects.size() + 1, file.size());
}

std::string board_svg(const Board& board, Paper paper) {
  const Drawing drawing = draw(board, paper);
  std::string file = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}mm" height="{1}mm" viewBox="0 0 {0} {1}">
<rect width="{0}" height="{1}" fill="white"/>
)",
      drawing.page.x(), drawing.page.y());
  for (const auto& [corner, size] : drawing.boxes) {
    file += fmt::format(R"(<rect x="{:.7g}" y="{:.7g}" width="{:.7g}" height="{:.7g}"/>{})",
                        corner.x(), corner.y(), size.x(), size.y(), '\n');
  }
  for (const Vector2d& centre : drawing.discs) {
    file += fmt::format(R"(<circle cx="{:.7g}" cy="{:.7g}" r="{:.7g}"/>{})", centre.x(), centre.y(),
                        drawing.disc_radius, '\n');
  }
  for (const auto& [start, text] : drawing.labels) {
    file += fmt::format(
        R"(<text x="{:.7g}" y="{:.7g}" font-family="Helvetica, sans-serif" font-size="{}">{}</text>{})",
        start.x(), start.y(), text_mm, text, '\n');
  }
  return file + "</svg>\n";
}

std::string board_options_text(const Board& board) {
  std::string text =
      fmt::format("--board {} --square {:g}mm", grid_text(board.grid), 1000 * board.square_m);
  if (board.pattern == Pattern::chessboard) return text;
  return fmt::format("{} --pattern {}", text,
                     pattern_names[static_cast<std::size_t>(board.pattern)]);
}

}  // namespace rangeline::calib
