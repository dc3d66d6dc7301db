//! `throng sheet`

use std::path::PathBuf;

use clap::Args;
use throng::Value;

use super::failure::{Failure, Outcome, say, warn};
use super::progress::ProgressMeter;
use super::scene::{OpenedScene, SceneArgs, parse_range, parse_size, print_warnings};

/// One more than a sheet holds, so that a huge range is refused without being listed.
const TOO_MANY: usize = 401;
const DEFAULT_STEPS: u32 = 9;

#[derive(Args)]
pub struct Sheet {
    #[command(flatten)]
    scene: SceneArgs,

    /// The PNG to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    /// The seeds: 1..10 (which stops before 10) or 3,5,8 [default: 1..10]
    #[arg(long, value_name = "LIST", conflicts_with_all = ["vary", "seed"])]
    seeds: Option<String>,

    /// Or one parameter: PATH=A,B,C, or PATH=FROM..TO in --steps even steps, with both ends
    #[arg(long, value_name = "PATH=VALUES")]
    vary: Option<String>,

    /// How many values FROM..TO has [default: 9]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=400))]
    steps: Option<u32>,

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

/// Parses values with commas between them. Those that hold commas of their own are written as in a scene.
fn parse_list(text: &str) -> Vec<Value> {
    match Value::parse(&format!("[{text}]")) {
        Value::List(values) => values,
        _ => text.split(',').map(Value::parse).collect(),
    }
}

/// Parses the two numbers of `FROM..TO`.
fn parse_ends(text: &str) -> Option<(f64, f64)> {
    let (from, to) = text.split_once("..")?;
    Some((Value::parse(from).as_f64()?, Value::parse(to).as_f64()?))
}

/// Returns `steps` evenly spaced values, with both ends.
fn even_steps(from: f64, to: f64, steps: u32) -> Vec<Value> {
    let step = |index: u32| {
        let exact = from + (to - from) * f64::from(index) / f64::from(steps - 1);
        // Rounded to six digits, so that a short label gives the value exactly.
        Value::parse(&format!("{exact:.5e}"))
    };
    (0..steps).map(step).collect()
}

impl Sheet {
    fn warn_of_unused_steps(&self) {
        if self.steps.is_some() {
            warn("`--steps` has no effect without `--vary PATH=FROM..TO`");
        }
    }

    fn seed_values(&self) -> Vec<Value> {
        let seeds = self.seeds.as_deref().unwrap_or("1..10");
        match parse_range(seeds) {
            Ok(range) => range.take(TOO_MANY).map(Value::from).collect(),
            Err(_) => parse_list(seeds),
        }
    }

    /// Returns the path of the parameter that varies, and its value in each still.
    fn variation(&self) -> Outcome<(&str, Vec<Value>)> {
        let Some(vary) = &self.vary else {
            self.warn_of_unused_steps();
            return Ok(("seed", self.seed_values()));
        };
        let Some((path, values)) = vary.split_once('=') else {
            return Err(Failure::BadInput(format!(
                "`--vary {vary}` has no values; write `--vary PATH=A,B,C` or `--vary PATH=FROM..TO`"
            )));
        };
        let Some((from, to)) = parse_ends(values) else {
            self.warn_of_unused_steps();
            return Ok((path, parse_list(values)));
        };
        Ok((path, even_steps(from, to, self.steps.unwrap_or(DEFAULT_STEPS))))
    }

    pub fn run(self) -> Outcome {
        let OpenedScene { scene, recipe, .. } = self.scene.open(None)?;
        if recipe.is_some_and(|recipe| !recipe.take().commands().is_empty()) {
            warn("a sheet shows the recipe's scene without its commands");
        }
        let (path, values) = self.variation()?;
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
