//! Where new nests go. The world is cut into a plot for each slot of the pool, and they fill from the middle outward.

use anyhow::{Result, ensure};
use throng::NestState;
use throng::glam::{DVec2, UVec2};

/// The steps of the R2 low-discrepancy sequence, which keeps nests from standing in rows.
const SCATTER_STEP: DVec2 = DVec2::new(0.754_877_666, 0.569_840_291);
/// The share of a plot's side over which its site may lie.
const SCATTER: f64 = 0.5;

/// The plots of one world.
pub(super) struct Sites {
    cells: UVec2,
    /// The columns and rows of plots.
    plots: UVec2,
    /// The cell for a nest in each plot, nearest to the world's middle first.
    sites: Vec<[u32; 2]>,
}

impl Sites {
    /// Lays out at least so many `nests` plots on a grid of `cells`.
    pub fn new(cells: [u32; 2], nests: u32) -> Result<Self> {
        let cells = UVec2::from(cells);
        let columns = (f64::from(nests) * f64::from(cells.x) / f64::from(cells.y)).sqrt().ceil() as u32;
        let plots = UVec2::new(columns, nests.div_ceil(columns));
        ensure!(
            (4 * plots).cmple(cells).all(),
            "{cells} cells have no room for {nests} nests; lower `capacity`, or raise `cells`"
        );
        let site = |index: u32| {
            let corner = UVec2::new(index % columns, index / columns).as_dvec2();
            let within = 0.5 + SCATTER * ((SCATTER_STEP * f64::from(index)).fract() - 0.5);
            ((corner + within) / plots.as_dvec2() * cells.as_dvec2()).as_uvec2().to_array()
        };
        let mut sites: Vec<_> = (0..plots.element_product()).map(site).collect();
        sites.sort_by_key(|&site| UVec2::from(site).as_ivec2().distance_squared((cells / 2).as_ivec2()));
        Ok(Self { cells, plots, sites })
    }

    fn plot_of(&self, cell: [u32; 2]) -> usize {
        let plot = UVec2::from(cell) * self.plots / self.cells;
        (plot.y * self.plots.x + plot.x) as usize
    }

    /// Returns `preferred` if its plot has no inhabited nest, and otherwise the site of the first plot that has none.
    pub fn free_site(&self, nests: &[NestState], preferred: Option<[u32; 2]>) -> Option<[u32; 2]> {
        let mut is_taken = vec![false; self.sites.len()];
        for nest in nests.iter().filter(|nest| !nest.abandoned) {
            is_taken[self.plot_of(nest.cell)] = true;
        }
        preferred.iter().chain(&self.sites).copied().find(|&site| !is_taken[self.plot_of(site)])
    }
}
