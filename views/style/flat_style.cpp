#include "views/style/flat_style.h"

#include <QApplication>
#include <QMenuBar>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>
#include <QTableView>

#include "views/style/icons.h"
#include "views/style/theme.h"

namespace passlens::views {
namespace {

constexpr int kControlHeight = 27;
constexpr int kCellMargin = 7;

bool has(const QStyleOption& option, QStyle::State state) {
  return (option.state & state) == state;
}

bool is_hovered(const QStyleOption& option) {
  return has(option, QStyle::State_MouseOver | QStyle::State_Enabled);
}

bool has_key_focus(const QStyleOption& option) {
  return has(option, QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange);
}

bool is_primary(const QWidget* widget) {
  return widget != nullptr && widget->isEnabled() && widget->property(kPrimaryButton).toBool();
}

void paint_bottom_rule(QPainter& painter, const QRect& box) {
  painter.fillRect(box.left(), box.bottom(), box.width(), 1, theme().border);
}

void paint_button(QPainter& painter, const QStyleOption& option, bool primary) {
  const QColor resting = primary ? theme().accent : theme().surface;
  const QColor hovered = primary ? theme().accent.darker(112) : theme().hover;
  const QColor outline = primary ? theme().accent : theme().border;
  const QColor focused = primary ? theme().text : theme().accent;
  paint_rounded(painter, option.rect, is_hovered(option) ? hovered : resting,
                has_key_focus(option) ? focused : outline);
}

void paint_tool_button(QPainter& painter, const QStyleOption& option) {
  if (!has(option, QStyle::State_AutoRaise)) {
    paint_button(painter, option, false);
    return;
  }
  QColor fill = Qt::transparent;
  if (is_hovered(option) || has(option, QStyle::State_Sunken)) fill = theme().hover;
  if (has(option, QStyle::State_On | QStyle::State_Enabled)) fill = theme().selection;
  paint_rounded(painter, option.rect, fill, has_key_focus(option) ? theme().accent : QColor(Qt::transparent));
}

void paint_check_box(QPainter& painter, const QStyleOption& option) {
  const bool ticked = has(option, QStyle::State_On);
  const QColor tick = with_alpha(theme().accent, has(option, QStyle::State_Enabled) ? 255 : 110);
  paint_rounded(painter, option.rect, ticked ? tick : theme().surface, ticked ? tick : theme().muted, 3);
  if (ticked) paint_glyph(painter, Glyph::Check, option.rect, theme().surface);
}

void paint_tab(QPainter& painter, const QStyleOption& option) {
  const QRect& box = option.rect;
  if (is_hovered(option) || has_key_focus(option)) paint_rounded(painter, box.adjusted(2, 3, -2, -4), theme().hover);
  if (has(option, QStyle::State_Selected)) {
    painter.fillRect(box.left() + 8, box.bottom() - 1, box.width() - 16, 2, theme().accent);
  }
}

void paint_header(QPainter& painter, const QStyleOption& option) {
  painter.fillRect(option.rect, theme().surface);
  if (has(option, QStyle::State_Horizontal)) paint_bottom_rule(painter, option.rect);
  const auto* header = qstyleoption_cast<const QStyleOptionHeader*>(&option);
  if (header == nullptr || header->sortIndicator == QStyleOptionHeader::None) return;
  // On the side that the title leaves free. Qt's SortDown means ascending.
  const int left = header->textAlignment.testFlag(Qt::AlignRight)
                       ? option.rect.right() - kCellMargin - 14 - option.fontMetrics.horizontalAdvance(header->text)
                       : option.rect.left() + kCellMargin + 4 + option.fontMetrics.horizontalAdvance(header->text);
  const Glyph arrow = header->sortIndicator == QStyleOptionHeader::SortDown ? Glyph::Up : Glyph::Down;
  paint_glyph(painter, arrow, QRectF(left, option.rect.top(), 12, option.rect.height()), theme().accent);
}

void paint_header_label(QPainter& painter, const QStyleOptionHeader& option) {
  const QRect box = option.rect.adjusted(kCellMargin + 1, 0, -kCellMargin - 1, 0);
  painter.setPen(theme().muted);
  painter.drawText(box, static_cast<int>(option.textAlignment),
                   option.fontMetrics.elidedText(option.text, Qt::ElideRight, box.width()));
}

void paint_dock_title(QPainter& painter, const QStyleOptionDockWidget& option) {
  painter.save();
  painter.setFont(interface_font(1, QFont::DemiBold));
  painter.setPen(theme().text);
  painter.drawText(option.rect.adjusted(12, 0, 0, 0), Qt::AlignVCenter, option.title);
  paint_bottom_rule(painter, option.rect);
  painter.restore();
}

void paint_progress(QPainter& painter, const QStyleOptionProgressBar& option) {
  QRectF track(option.rect.left(), option.rect.center().y() - 2, option.rect.width(), 5);
  paint_rounded(painter, track, theme().border, Qt::transparent, 2.5);
  track.setWidth(track.width() * qMax(option.progress, 0) / qMax(option.maximum, 1));
  paint_rounded(painter, track, theme().accent, Qt::transparent, 2.5);
}

class FlatStyle : public QProxyStyle {
 public:
  FlatStyle() : QProxyStyle("Fusion") {}

  void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
    switch (element) {
      case PE_PanelButtonCommand: paint_button(*painter, *option, is_primary(widget)); break;
      case PE_PanelButtonTool: paint_tool_button(*painter, *option); break;
      case PE_IndicatorCheckBox:
      case PE_IndicatorItemViewItemCheck: paint_check_box(*painter, *option); break;
      case PE_IndicatorDockWidgetResizeHandle: painter->fillRect(option->rect, theme().border); break;
      case PE_IndicatorToolBarSeparator:
        painter->fillRect(option->rect.center().x(), option->rect.top() + 5, 1, option->rect.height() - 10,
                          theme().border);
        break;
      case PE_PanelLineEdit:
        if (const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
            frame != nullptr && frame->lineWidth > 0) {
          paint_rounded(*painter, option->rect, theme().surface,
                        has(*option, State_HasFocus) ? theme().accent : theme().border);
        }
        break;
      case PE_PanelMenu:
        paint_rounded(*painter, option->rect, theme().surface, with_alpha(theme().muted, 130), 0);
        break;
      case PE_FrameFocusRect:
        if (has_key_focus(*option) && !has(*option, State_Selected))
          paint_rounded(*painter, option->rect, Qt::transparent, with_alpha(theme().accent, 110), 3);
        break;
      case PE_PanelScrollAreaCorner: painter->fillRect(option->rect, theme().surface); break;
      case PE_FrameMenu:
      case PE_IndicatorHeaderArrow:
      case PE_FrameTabBarBase:
      case PE_FrameStatusBarItem: break;
      case PE_PanelStatusBar: painter->fillRect(0, 0, option->rect.width(), 1, theme().border); break;
      default: QProxyStyle::drawPrimitive(element, option, painter, widget);
    }
  }

  void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                   const QWidget* widget) const override {
    switch (element) {
      case CE_TabBarTabShape: paint_tab(*painter, *option); break;
      case CE_Splitter: painter->fillRect(option->rect, theme().border); break;
      case CE_ToolBar: paint_bottom_rule(*painter, option->rect); break;
      case CE_MenuBarEmptyArea: break;
      case CE_MenuBarItem:
        if (has(*option, State_Selected)) paint_rounded(*painter, option->rect, theme().hover);
        QCommonStyle::drawControl(element, option, painter, widget);  // NOLINT(bugprone-parent-virtual-call)
        break;

      case CE_HeaderEmptyArea: paint_header(*painter, *option); break;
      case CE_Header:
        paint_header(*painter, *option);
        paint_header_label(*painter, *qstyleoption_cast<const QStyleOptionHeader*>(option));
        break;
      case CE_MenuItem: {
        QStyleOptionMenuItem item = *qstyleoption_cast<const QStyleOptionMenuItem*>(option);
        if (has(item, State_Selected | State_Enabled)) paint_rounded(*painter, item.rect, theme().selection);
        item.state.setFlag(State_Selected, false);
        if (item.menuItemType == QStyleOptionMenuItem::Separator) {
          painter->fillRect(item.rect.left(), item.rect.center().y(), item.rect.width(), 1, theme().border);
        } else {
          QProxyStyle::drawControl(element, &item, painter, widget);
        }
        break;
      }
      case CE_DockWidgetTitle:
        paint_dock_title(*painter, *qstyleoption_cast<const QStyleOptionDockWidget*>(option));
        break;
      case CE_ProgressBar: paint_progress(*painter, *qstyleoption_cast<const QStyleOptionProgressBar*>(option)); break;
      case CE_PushButtonLabel: {
        QStyleOptionButton label = *qstyleoption_cast<const QStyleOptionButton*>(option);
        if (is_primary(widget)) label.palette.setColor(QPalette::ButtonText, theme().surface);
        QProxyStyle::drawControl(element, &label, painter, widget);
        break;
      }
      default: QProxyStyle::drawControl(element, option, painter, widget);
    }
  }

  void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                          const QWidget* widget) const override {
    if (control == CC_ComboBox) {
      paint_button(*painter, *option, false);
      paint_glyph(*painter, Glyph::Down,
                  QRectF(option->rect.right() - 20, option->rect.top(), 14, option->rect.height()), theme().muted);
    } else if (control == CC_ScrollBar) {
      painter->fillRect(option->rect, theme().surface);
      const QRect slider = subControlRect(control, option, SC_ScrollBarSlider, widget).adjusted(2, 2, -2, -2);
      paint_rounded(*painter, slider, with_alpha(theme().muted, is_hovered(*option) ? 170 : 90), Qt::transparent, 3);
    } else {
      QProxyStyle::drawComplexControl(control, option, painter, widget);
    }
  }

  int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override {
    switch (metric) {
      case PM_ScrollBarExtent: return 10;
      case PM_MenuHMargin:
      case PM_MenuVMargin: return 4;
      case PM_SplitterWidth:
      case PM_DockWidgetSeparatorExtent: return 1;
      case PM_DockWidgetTitleMargin: return 8;
      case PM_ToolBarIconSize: return 16;
      case PM_ToolBarItemSpacing: return 3;
      case PM_ToolBarItemMargin: return 4;
      case PM_ToolBarSeparatorExtent: return 11;
      case PM_MenuButtonIndicator: return 6;
      case PM_TabBarTabShiftVertical: return 0;

      case PM_FocusFrameHMargin: return qobject_cast<const QTableView*>(widget) != nullptr ? kCellMargin : 2;
      default: return QProxyStyle::pixelMetric(metric, option, widget);
    }
  }

  QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contents,
                         const QWidget* widget) const override {
    const QSize size = QProxyStyle::sizeFromContents(type, option, contents, widget);
    const int height = qMax(kControlHeight, option->fontMetrics.height() + 10);
    switch (type) {
      case CT_PushButton: return {size.width() + 14, height};
      case CT_LineEdit:
      case CT_ComboBox: return {size.width() + 4, height};
      case CT_ToolButton:
        return widget != nullptr && widget->inherits("QToolButton") ? QSize(size.width() + 5, height) : size;
      case CT_MenuItem: return size + QSize(8, 3);
      case CT_TabBarTab: return {size.width() + 4, height + 6};
      case CT_ItemViewItem: return {size.width() + 8, height - 4};
      default: return size;
    }
  }

  QRect subElementRect(SubElement element, const QStyleOption* option, const QWidget* widget) const override {
    const QRect box = QProxyStyle::subElementRect(element, option, widget);
    if (element == SE_DockWidgetCloseButton) return box.translated(-8, 1);

    return element == SE_LineEditContents ? box.adjusted(4, 0, -2, 0) : box;
  }

  QRect subControlRect(ComplexControl control, const QStyleOptionComplex* option, SubControl part,
                       const QWidget* widget) const override {
    const QRect box = QProxyStyle::subControlRect(control, option, part, widget);
    return control == CC_ComboBox && part == SC_ComboBoxEditField ? box.adjusted(4, 0, 0, 0) : box;
  }

  int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                QStyleHintReturn* result) const override {
    switch (hint) {
      case SH_ComboBox_Popup:
      case SH_DialogButtonBox_ButtonsHaveIcons:
      case SH_EtchDisabledText: return 0;
      case SH_UnderlineShortcut: return qobject_cast<const QMenuBar*>(widget) == nullptr || widget->hasFocus() ? 1 : 0;
      default: return QProxyStyle::styleHint(hint, option, widget, result);
    }
  }

  QIcon standardIcon(StandardPixmap which, const QStyleOption* option, const QWidget* widget) const override {
    switch (which) {
      case SP_TitleBarCloseButton:
      case SP_DockWidgetCloseButton:
      case SP_LineEditClearButton: return icon(Glyph::Close);
      case SP_TitleBarNormalButton: return icon(Glyph::Fit);
      case SP_ToolBarHorizontalExtensionButton: return icon(Glyph::Right);
      default: return QProxyStyle::standardIcon(which, option, widget);
    }
  }
};

}  // namespace

void install_style() {
  if (dynamic_cast<FlatStyle*>(QApplication::style()) != nullptr) return;
  QApplication::setStyle(new FlatStyle);
}

}  // namespace passlens::views
