//! `throng sheet`

use std::path::PathBuf;

use clap::Args;

use super::failure::{Failure, Outcome, say, warn};
use super::progress::ProgressMeter;
use super::scene::{OpenedScene, SceneArgs, parse_size, print_warnings};
use super::variation::Variation;

const DEFAULT_SEEDS: &str = "1..10";

#[derive(Args)]
pub struct Sheet {
    #[command(flatten)]
    scene: SceneArgs,

    /// The PNG to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    #[command(flatten)]
    variation: Variation,

    /// The time that each still shows
    #[arg(long, value_name = "S", default_value = "5", allow_negative_numbers = true)]
    seconds: f64,

    /// Of each still, in pixels [default: 480 on the longer side]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,

    /// Stills in a row
    #[arg(long, value_name = "N")]
    columns: Option<u32>,
}

impl Sheet {
    pub fn run(self) -> Outcome {
        let OpenedScene { scene, recipe, .. } = self.scene.open(None)?;
        if recipe.is_some_and(|recipe| !recipe.take().commands().is_empty()) {
            warn("a sheet shows the recipe's scene without its commands");
        }
        let (path, values) = self.variation.values(DEFAULT_SEEDS)?;
        let mut cells = Vec::new();
        for value in values {
            let label = format!("{path} = {value}");
            let mut varied = scene.clone();
            varied.set(path, value)?;
            cells.push((label, varied));
        }
        if let Some((_, last)) = cells.last() {
            print_warnings(last);
        }

        let mut sheet = throng::Sheet::to(&self.output).seconds(self.seconds);
        if let Some(size) = self.size {
            sheet = sheet.size(size);
        }
        if let Some(columns) = self.columns {
            sheet = sheet.columns(columns);
        }
        let device = self.scene.open_device(&scene)?;
        let count = cells.len();
        let mut meter = ProgressMeter::new();
        let written = sheet.run_with(&cells, &device, |done| {
            let current = (done * count as f64) as usize + 1;
            meter.show(done, format!("still {current}/{count}"))
        });
        drop(meter);

        let name = self.output.display();
        if !written? {
            return Err(Failure::Failed(format!("interrupted; {name} was not written")));
        }
        say(format!("wrote {name}: {count} stills on {}", device.name()))
    }
}
