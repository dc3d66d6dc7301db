//! `throng sheet`

use std::path::PathBuf;

use clap::Args;
use throng::Value;

use super::failure::{Failure, Outcome, say, warn};
use super::meter::Meter;
use super::scene::{Opened, SceneArgs, range, size};

/// One more than a sheet holds, so that a huge range is refused without being listed.
const TOO_MANY: usize = 401;
const STEPS: u32 = 9;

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
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,

    /// Stills in a row
    #[arg(long, value_name = "N")]
    columns: Option<u32>,
}

/// Values with commas between them. Those that hold commas of their own are written as in a scene.
fn listed(text: &str) -> Vec<Value> {
    match Value::parse(&format!("[{text}]")) {
        Value::List(values) => values,
        _ => text.split(',').map(Value::parse).collect(),
    }
}

impl Sheet {
    fn warn_of_steps(&self) {
        if self.steps.is_some() {
            warn("`--steps` has no effect without `--vary PATH=FROM..TO`");
        }
    }

    fn values(&self) -> Outcome<(&str, Vec<Value>)> {
        let Some(vary) = &self.vary else {
            self.warn_of_steps();
            let seeds = self.seeds.as_deref().unwrap_or("1..10");
            return Ok((
                "seed",
                range(seeds).map_or_else(|_| listed(seeds), |seeds| seeds.take(TOO_MANY).map(Value::from).collect()),
            ));
        };
        let no_values = || {
            Failure::BadInput(format!(
                "`--vary {vary}` has no values; write `--vary PATH=A,B,C` or `--vary PATH=FROM..TO`"
            ))
        };
        let (path, values) = vary.split_once('=').ok_or_else(no_values)?;
        let ends =
            values.split_once("..").and_then(|(from, to)| Value::parse(from).as_f64().zip(Value::parse(to).as_f64()));
        let Some((from, to)) = ends else {
            self.warn_of_steps();
            return Ok((path, listed(values)));
        };
        let steps = self.steps.unwrap_or(STEPS);
        let step = |index: u32| {
            let exact = from + (to - from) * f64::from(index) / f64::from(steps - 1);
            // Six digits, so that the label is the very value.
            Value::parse(&format!("{exact:.5e}"))
        };
        Ok((path, (0..steps).map(step).collect()))
    }

    pub fn run(self) -> Outcome {
        let Opened { scene, recipe, .. } = self.scene.open(None)?;
        if recipe.is_some_and(|recipe| !recipe.take().commands().is_empty()) {
            warn("a sheet shows the recipe's scene without its commands");
        }
        let (path, values) = self.values()?;
        let cell = |value: Value| {
            let (label, mut scene) = (format!("{path} = {value}"), scene.clone());
            scene.set(path, value).map(|()| (label, scene))
        };
        let cells = values.into_iter().map(cell).collect::<Result<Vec<_>, _>>()?;
        if let Some((_, last)) = cells.last() {
            Opened::warn(last);
        }
        let mut sheet = throng::Sheet::to(&self.output).seconds(self.seconds);
        sheet = self.size.into_iter().fold(sheet, throng::Sheet::size);
        sheet = self.columns.into_iter().fold(sheet, throng::Sheet::columns);
        let (device, count, name, mut meter) =
            (self.scene.device(&scene)?, cells.len(), self.output.display(), Meter::new());
        let written = sheet.run_with(&cells, &device, |done| {
            meter.show(done, format!("still {}/{count}", (done * count as f64) as usize + 1))
        });
        drop(meter);
        match written? {
            true => say(format!("wrote {name}: {count} stills on {}", device.name())),
            false => Err(Failure::Failed(format!("interrupted; {name} was not written"))),
        }
    }
}
