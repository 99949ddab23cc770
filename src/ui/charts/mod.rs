//! The one component that draws every chart.

mod width;

use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::prelude::*;
use tensormark_view::chart::Chart;

use crate::browser::files::download;

/// From the edges of the screen, in pixels: more than the height of the bar at the top.
const TOOLTIP_CLEARANCE: f64 = 120.0;

/// Lays a chart out for a width in pixels. None hides it.
pub type Draw = Box<dyn Fn(f64) -> Option<Chart> + Send + Sync>;

/// Redraws only when the marks change, and keeps its focus and its tooltip when they do.
#[component]
pub fn ChartView(draw: Draw) -> AnyView {
    let (ruler, width) = width::ruler();
    let chart = Memo::new(move |_| width.get().and_then(&draw));
    let active = RwSignal::new(None::<usize>);
    let text =
        move |part: fn(&Chart) -> String| move || chart.with(|it| it.as_ref().map(part).unwrap_or_default());

    let point = move |event: PointerEvent| {
        let at = (f64::from(event.offset_x()), f64::from(event.offset_y()));
        let near = chart.with(|chart| chart.as_ref()?.spot_near(at));
        active.maybe_update(|active| std::mem::replace(active, near) != near);
    };
    // A finger leaves as soon as it has tapped.
    let leave = move |event: PointerEvent| {
        if event.pointer_type() != "touch" {
            active.set(None);
        }
    };
    let press = move |event: KeyboardEvent| {
        let next = chart.with(|chart| chart.as_ref()?.spot_after_key(active.get(), &event.key()));
        if next.is_some() || event.key() == "Escape" {
            event.prevent_default();
            active.set(next);
            request_animation_frame(reveal_tooltip);
        }
    };
    let save = move |_| {
        if let Some(chart) = &*chart.read() {
            download(&chart.file_name(), "image/svg+xml", chart.standalone_svg().as_bytes());
        }
    };
    let tooltip = move || active.get().and_then(|index| chart.with(|chart| tooltip(chart.as_ref()?, index)));

    view! {
        <div class="chart-slot">
            {ruler}
            <figure class="chart" hidden=move || chart.with(Option::is_none)>
                <figcaption>
                    <span>{text(|chart| chart.title.clone())}</span>
                    <button
                        type="button"
                        class="quiet"
                        aria-label=text(|chart| format!("Download SVG: {}", chart.title))
                        on:click=save
                    >
                        "↓ SVG"
                    </button>
                </figcaption>
                <div
                    class="chart-area"
                    tabindex="0"
                    role="application"
                    aria-roledescription="chart"
                    aria-label=text(|chart| format!("{}. The arrow keys read its points.", chart.title))
                    on:pointermove=point
                    on:pointerdown=point
                    on:pointerleave=leave
                    on:keydown=press
                    on:blur=move |_| active.set(None)
                >
                    <div inner_html=text(Chart::inline_svg)></div>
                    <div aria-live="polite">{tooltip}</div>
                </div>
            </figure>
        </div>
    }
    .into_any()
}

/// A chart can be taller than the screen.
fn reveal_tooltip() {
    if let Ok(Some(tooltip)) = document().query_selector(":focus .chart-tooltip") {
        let (rect, screen) = (tooltip.get_bounding_client_rect(), window().inner_height().ok());
        let below = rect.bottom() + TOOLTIP_CLEARANCE - screen.and_then(|it| it.as_f64()).unwrap_or(f64::MAX);
        let above = rect.top() - TOOLTIP_CLEARANCE;
        window().scroll_by_with_x_and_y(0.0, below.max(0.0) + above.min(0.0));
    }
}

fn tooltip(chart: &Chart, index: usize) -> Option<AnyView> {
    let spot = chart.spots.get(index)?;
    let (x, y) = spot.at;
    // Shifting the box by its own width times the spot's share of the chart's keeps it inside.
    let shift = format!("{}% 0", -100.0 * x / chart.width);
    let view = view! {
        <div class="chart-spot" style:left=format!("{x}px") style:top=format!("{y}px")>
            <div class="chart-tooltip" style:translate=shift>
                {spot.text.clone()}
            </div>
        </div>
    };
    Some(view.into_any())
}
