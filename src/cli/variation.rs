//! The arguments that vary a scene: over seeds, or over one parameter.

use clap::Args;
use throng::Value;

use super::failure::{Failure, Outcome, warn};
use super::scene::parse_range;

/// More values than any command takes, so that a huge range is refused without being listed.
const TOO_MANY: usize = 401;
const DEFAULT_STEPS: u32 = 9;

#[derive(Args)]
pub struct Variation {
    /// The seeds: 1..10 (which stops before 10) or 3,5,8 [default for a sheet: 1..10]
    #[arg(long, value_name = "LIST", conflicts_with_all = ["vary", "seed"])]
    seeds: Option<String>,

    /// Or one parameter: PATH=A,B,C, or PATH=FROM..TO in --steps even steps, with both ends
    #[arg(long, value_name = "PATH=VALUES")]
    vary: Option<String>,

    /// How many values FROM..TO has [default: 9]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=400))]
    steps: Option<u32>,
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

impl Variation {
    /// Returns whether the arguments vary anything.
    pub fn is_given(&self) -> bool {
        self.seeds.is_some() || self.vary.is_some()
    }

    pub fn warn_of_unused_steps(&self) {
        if self.steps.is_some() {
            warn("`--steps` has no effect without `--vary PATH=FROM..TO`");
        }
    }

    /// Returns the path of the parameter that varies, and its values. Without arguments, those are the `default_seeds`.
    pub fn values(&self, default_seeds: &str) -> Outcome<(&str, Vec<Value>)> {
        let Some(vary) = &self.vary else {
            self.warn_of_unused_steps();
            let seeds = self.seeds.as_deref().unwrap_or(default_seeds);
            return Ok(match parse_range(seeds) {
                Ok(range) => ("seed", range.take(TOO_MANY).map(Value::from).collect()),
                Err(_) => ("seed", parse_list(seeds)),
            });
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
}
