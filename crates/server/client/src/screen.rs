//! The page's two canvases.

use glam::{UVec2, Vec2};
use throng_protocol::Overview;
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};

use crate::page;
use crate::paint::{Label, Moment, Painter, Picture, css_color};

/// The most pixels that are painted. The browser magnifies them for a larger screen.
const MAX_PIXELS: f32 = 2.6e6;
/// The height of a nest's name, in CSS pixels.
const LABEL_HEIGHT: f32 = 13.0;

/// A canvas, with the picture that it shows.
struct Surface {
    canvas: HtmlCanvasElement,
    context: CanvasRenderingContext2d,
    picture: Picture,
}

impl Surface {
    fn new(id: &str) -> Self {
        let canvas: HtmlCanvasElement = page::element(id);
        let context = canvas.get_context("2d").ok().flatten().expect("a canvas has a 2D context").unchecked_into();
        Self { canvas, context, picture: Picture::default() }
    }

    /// Returns the size on the page, in CSS pixels.
    fn size(&self) -> Vec2 {
        Vec2::new(self.canvas.client_width() as f32, self.canvas.client_height() as f32).max(Vec2::ONE)
    }

    /// Gives the canvas and the picture the pixels for a size in CSS pixels. Returns how many that is for each of
    /// those.
    fn fit(&mut self, size: Vec2) -> f32 {
        let ratio = (page::window().device_pixel_ratio() as f32).min((MAX_PIXELS / size.element_product()).sqrt());
        let pixels = (size * ratio).round().as_uvec2().max(UVec2::ONE);
        if pixels != self.picture.size() {
            self.canvas.set_width(pixels.x);
            self.canvas.set_height(pixels.y);
            self.picture = Picture::new(pixels);
        }
        ratio
    }

    /// Shows the picture. The `ImageData` is a view of this module's memory, and not a copy.
    fn present(&self) {
        if let Ok(view) = ImageData::new_with_u8_clamped_array(Clamped(self.picture.bytes()), self.picture.size().x) {
            _ = self.context.put_image_data(&view, 0.0, 0.0);
        }
    }

    fn write(&self, labels: &[Label], ratio: f32) {
        let context = &self.context;
        context.set_font(&format!("600 {}px system-ui, sans-serif", LABEL_HEIGHT * ratio));
        context.set_text_align("center");
        context.set_text_baseline("top");
        context.set_line_join("round");
        context.set_line_width((4.0 * ratio).into());
        context.set_stroke_style_str("rgb(8 10 14 / 70%)");
        for Label { text, pixel, color } in labels {
            context.set_fill_style_str(&css_color(*color));
            _ = context.stroke_text(text, pixel.x.into(), pixel.y.into());
            _ = context.fill_text(text, pixel.x.into(), pixel.y.into());
        }
    }
}

pub struct Screen {
    world: Surface,
    minimap: Surface,
    painter: Painter,
}

impl Screen {
    pub fn new() -> Self {
        Self { world: Surface::new("world"), minimap: Surface::new("minimap"), painter: Painter::default() }
    }

    /// Returns the size of the main canvas, in CSS pixels.
    pub fn size(&self) -> Vec2 {
        self.world.size()
    }

    pub fn set_overview(&mut self, overview: Overview) {
        self.painter.set_overview(overview);
    }

    /// Paints and shows one frame.
    pub fn show(&mut self, moment: &Moment) {
        let ratio = self.world.fit(moment.camera.screen);
        let labels = self.painter.paint_world(&mut self.world.picture, moment, ratio);
        self.world.present();
        self.world.write(&labels, ratio);

        // The minimap has the world's shape, within a square.
        let world = moment.camera.world;
        let ratio = self.minimap.fit(self.minimap.size().max_element() * world / world.max_element());
        self.painter.paint_minimap(&mut self.minimap.picture, moment, ratio);
        self.minimap.present();
    }
}
