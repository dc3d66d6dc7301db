//! Contact sheets.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::PathBuf;

use glam::UVec2;

use super::output::write_whole;
use super::png::{Header, write_png};
use super::preflight::try_outputs;
use crate::error::{Error, Result};
use crate::gpu::Device;
use crate::scene::{Drawing, Fit, Scene, built_in_font};
use crate::view::{View, check_size};
use crate::world::World;

const MAX_CELLS: usize = 400;
const WIDTH: f64 = 480.0;
const GROUND: [u8; 4] = [24, 24, 27, 255];
const LETTERING: [u8; 3] = [228, 228, 231];

/// A PNG with a labelled still of each of several scenes.
///
/// ```no_run
/// use throng::{Device, Scene, Sheet};
///
/// let scene = Scene::built_in("boids")?;
/// let cells: Vec<_> = (1..=6).map(|seed| (format!("seed {seed}"), scene.clone().seed(seed))).collect();
/// Sheet::to("seeds.png").seconds(3.0).run(&cells, &Device::auto())?;
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias("contact sheet", "montage"))]
pub struct Sheet {
    path: PathBuf,
    seconds: f64,
    size: Option<[u32; 2]>,
    columns: Option<u32>,
}

struct Page {
    size: UVec2,
    pixels: Vec<[u8; 4]>,
}

impl Page {
    /// Lays straight-alpha rows over the page.
    fn lay(&mut self, corner: UVec2, width: u32, pixels: impl Iterator<Item = [u8; 4]>) {
        for (over, index) in pixels.zip(0..) {
            let at = corner + UVec2::new(index % width, index / width);
            let (under, alpha) = (&mut self.pixels[(at.y * self.size.x + at.x) as usize], u32::from(over[3]));
            (0..3).for_each(|c| {
                under[c] = ((u32::from(over[c]) * alpha + u32::from(under[c]) * (255 - alpha) + 127) / 255) as u8
            });
        }
    }

    /// Centres a line of text in a box, at `em` pixels to the em or as large as fits.
    fn letter(&mut self, text: &str, corner: UVec2, room: UVec2, em: f64) -> Result<(), String> {
        let drawing = Drawing::of_text(text, built_in_font("sans").unwrap_or_default())?;
        let scale = (em / 100.0).min((room.as_dvec2() / drawing.size).min_element());
        let size = (drawing.size * scale).round().as_uvec2().clamp(UVec2::ONE, room);
        let [red, green, blue] = LETTERING;
        self.lay(
            corner + (room - size) / 2,
            size.x,
            drawing.render(size)?.pixels.iter().map(|pixel| [red, green, blue, pixel[3]]),
        );
        Ok(())
    }
}

impl Sheet {
    /// A sheet of stills at five seconds, each 480 pixels on its longer side, in a grid about as wide as it is high.
    pub fn to(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), seconds: 5.0, size: None, columns: None }
    }

    /// The time that each still shows.
    #[must_use]
    pub fn seconds(self, seconds: f64) -> Self {
        Self { seconds, ..self }
    }

    /// Each still's width and height, in pixels.
    #[must_use]
    pub fn size(self, size: [u32; 2]) -> Self {
        Self { size: Some(size), ..self }
    }

    /// Stills in a row.
    #[must_use]
    pub fn columns(self, columns: u32) -> Self {
        Self { columns: Some(columns), ..self }
    }

    /// Renders each scene above its label.
    pub fn run(&self, cells: &[(String, Scene)], device: &Device) -> Result<()> {
        self.run_with(cells, device, |_| ControlFlow::Continue(())).map(drop)
    }

    /// Calls `on_progress` with the share that is done before every tick. If it breaks, nothing is written. Returns whether
    /// the sheet was.
    pub fn run_with(
        &self,
        cells: &[(String, Scene)],
        device: &Device,
        mut on_progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<bool> {
        let (count, seconds) = (cells.len(), self.seconds);
        let refusal = match self.path.extension() {
            _ if !(1..=MAX_CELLS).contains(&count) => {
                Some(format!("the sheet has {count} stills, but must have from 1 to {MAX_CELLS}"))
            }
            _ if !(0.0..=1e9).contains(&seconds) => {
                Some(format!("the time is {seconds} seconds, but must be from 0 to 1e9"))
            }
            _ if self.columns == Some(0) => Some("a sheet must have at least one column".into()),
            Some(ending) if ending.eq_ignore_ascii_case("png") => None,
            _ => Some(format!("the sheet {} must be a .png", self.path.display())),
        };
        refusal.map_or(Ok(()), |refusal| Err(Error::input(refusal)))?;
        let world = cells.iter().map(|(_, scene)| scene.check()).collect::<Result<Vec<_>>>()?[0].size;
        let cell =
            self.size.map_or((world * WIDTH / world.max_element()).round().as_uvec2().max(UVec2::ONE), UVec2::from);
        check_size(cell.into())?;
        let columns = self.columns.unwrap_or((count as f64).sqrt().ceil() as u32).min(count as u32);
        let (em, grid) = ((cell.max_element() / 30).max(11), UVec2::new(columns, (count as u32).div_ceil(columns)));
        let (gap, pitch) = (em * 2 / 3, cell + UVec2::new(em * 2 / 3, 2 * em + em / 3));
        let size = grid * pitch + gap;
        check_size(size.into())?;
        let inputs: BTreeSet<_> = cells.iter().flat_map(|(_, scene)| scene.inputs()).collect();
        try_outputs(std::slice::from_ref(&self.path), &Vec::from_iter(inputs))?;
        let mut page = Page { size, pixels: vec![GROUND; size.element_product() as usize] };
        for ((label, scene), index) in cells.iter().zip(0..) {
            let (corner, mut world) =
                (UVec2::new(index % columns, index / columns) * pitch + gap, World::on(scene, device.clone())?);
            let lettered = page.letter(label, corner + UVec2::new(0, cell.y), UVec2::new(cell.x, 2 * em), em.into());
            lettered.map_err(|why| Error::input(format!("the label \"{label}\" cannot be set: {why}")))?;
            let (mut view, end) = (
                View::new(&mut world, cell.into(), Fit::Contain)?,
                world.clock_after((seconds * f64::from(world.tick_rate())).round() as u64)?,
            );
            while world.clock < end {
                if on_progress((f64::from(index) + world.clock as f64 / end as f64) / count as f64).is_break() {
                    return Ok(false);
                }
                view.advance(&mut world, false)?;
            }
            page.lay(corner, cell.x, view.frame(&mut world)?.rgba().as_chunks().0.iter().copied());
        }
        let header = Header { size: size.into(), ..Header::default() };
        write_whole(&self.path, |file| write_png(file, header, [Ok(page.pixels.as_flattened())].into_iter()))
            .map(|()| true)
    }
}
