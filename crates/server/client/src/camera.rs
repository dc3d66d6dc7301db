//! Which part of the colony is shown. Places are in cells, and the screen is in CSS pixels.

use glam::{IVec2, Vec2};
use throng_protocol::{CHUNK_SIDE, Viewport};

/// The most pixels that a cell may take.
const MAX_ZOOM: f32 = 48.0;
/// The share of the screen that the whole world takes from furthest away.
const FURTHEST_SHARE: f32 = 0.92;
/// The cells beyond the screen's edge that are watched too, so that ants walk on from out of sight.
const MARGIN: f32 = 6.0;
/// From close by, the screen's longer side shows so many cells, unless each would then take fewer pixels than this.
const CLOSE_CELLS: f32 = 150.0;
const LEAST_CLOSE_ZOOM: f32 = 7.0;
/// A flight covers all but 1/e of the way left in so many seconds.
const FLIGHT_SECONDS: f32 = 0.16;

pub struct Camera {
    /// The place in the middle of the screen.
    pub centre: Vec2,
    /// The pixels that a cell takes.
    pub zoom: f32,
    pub screen: Vec2,
    /// The world's columns and rows.
    pub world: Vec2,
    /// The most chunks that the server lets a client watch.
    pub max_chunks: u32,
    /// The centre and zoom that the camera is flying to.
    goal: Option<(Vec2, f32)>,
}

impl Camera {
    /// Creates a camera that shows all of a world.
    pub fn new(world: Vec2, screen: Vec2) -> Self {
        let mut camera = Self { centre: world / 2.0, zoom: 0.0, screen, world, max_chunks: u32::MAX, goal: None };
        camera.keep_in_bounds();
        camera
    }

    /// Returns the zoom at which a nest and its surroundings are seen well.
    pub fn close_zoom(&self) -> f32 {
        let mut zoom = (self.screen.max_element() / CLOSE_CELLS).max(LEAST_CLOSE_ZOOM);
        while zoom < MAX_ZOOM && self.is_too_far(zoom) {
            zoom *= 1.1;
        }
        zoom
    }

    pub fn place_at(&self, pixel: Vec2) -> Vec2 {
        self.centre + (pixel - self.screen / 2.0) / self.zoom
    }

    /// Moves the world with a pointer that has gone so many pixels.
    pub fn pan(&mut self, pixels: Vec2) {
        self.jump_to(self.centre - pixels / self.zoom, self.zoom);
    }

    /// Zooms by a factor, and keeps the same place under `pixel`.
    pub fn zoom_at(&mut self, pixel: Vec2, factor: f32) {
        let anchor = self.place_at(pixel);
        let zoom = self.allowed(self.zoom * factor);
        self.jump_to(anchor - (pixel - self.screen / 2.0) / zoom, zoom);
    }

    pub fn jump_to(&mut self, centre: Vec2, zoom: f32) {
        self.goal = None;
        self.centre = centre;
        self.zoom = zoom;
        self.keep_in_bounds();
    }

    pub fn fly_to(&mut self, centre: Vec2, zoom: f32) {
        self.goal = Some((centre, self.allowed(zoom)));
    }

    /// Goes on with any flight.
    pub fn advance(&mut self, seconds: f32) {
        if let Some((centre, zoom)) = self.goal {
            let share_left = (-seconds / FLIGHT_SECONDS).exp();
            // The way left is measured on the screen, so that the goal stays in sight as the zoom changes.
            let pixels_left = (self.centre - centre) * self.zoom * share_left;
            self.zoom = zoom * (self.zoom / zoom).powf(share_left);
            self.centre = centre + pixels_left / self.zoom;
            if pixels_left.length() < 0.5 && (self.zoom / zoom - 1.0).abs() < 0.002 {
                self.jump_to(centre, zoom);
            }
        }
        self.keep_in_bounds();
    }

    fn furthest_zoom(&self) -> f32 {
        FURTHEST_SHARE * (self.screen / self.world).min_element()
    }

    fn allowed(&self, zoom: f32) -> f32 {
        zoom.max(self.furthest_zoom()).min(MAX_ZOOM)
    }

    fn keep_in_bounds(&mut self) {
        self.zoom = self.allowed(self.zoom);
        // From near, the camera can reach the world's edge. From furthest away, it is over the middle.
        let middle = self.world / 2.0;
        let reach = middle * (1.0 - (self.furthest_zoom() / self.zoom).powi(2)).max(0.0);
        self.centre = self.centre.clamp(middle - reach, middle + reach);
    }

    /// Returns the columns and rows of the world's chunks.
    fn chunk_grid(&self) -> Vec2 {
        (self.world / CHUNK_SIDE as f32).ceil()
    }

    /// Returns the first column and row of chunks that are in view, and those after the last. They may be one off the
    /// grid.
    pub fn chunks_in_view(&self) -> [IVec2; 2] {
        let reach = self.screen / 2.0 / self.zoom + MARGIN;
        let side = CHUNK_SIDE as f32;
        let corners = [((self.centre - reach) / side).floor(), ((self.centre + reach) / side).ceil()];
        corners.map(|corner| corner.clamp(Vec2::NEG_ONE, self.chunk_grid() + 1.0).as_ivec2())
    }

    /// Whether a zoom could show more chunks than may be watched. Panning never changes that, and so never flickers.
    fn is_too_far(&self, zoom: f32) -> bool {
        let cells = self.screen / zoom + 2.0 * MARGIN;
        let most = ((cells / CHUNK_SIDE as f32).ceil() + 1.0).min(self.chunk_grid());
        most.element_product() > self.max_chunks as f32 || most.max_element() > u8::MAX.into()
    }

    /// Whether the camera is so far out that it shows the overview.
    pub fn shows_overview(&self) -> bool {
        self.is_too_far(self.zoom)
    }

    /// Returns the chunks to watch, which for the overview are none.
    pub fn viewport(&self) -> Viewport {
        if self.shows_overview() {
            return Viewport::default();
        }
        let [first, end] = self.chunks_in_view().map(|at| at.clamp(IVec2::ZERO, self.chunk_grid().as_ivec2()));
        let size = end - first;
        Viewport { column: first.x as u16, row: first.y as u16, columns: size.x as u8, rows: size.y as u8 }
    }
}
