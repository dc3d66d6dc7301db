//! `throng check`

use clap::Args;
use throng::Report;

use super::failure::{Outcome, say, warn_all};
use super::scene::SceneArgs;

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    scene: SceneArgs,
    /// Print only the scene, with its derived values written out, so that another count moves the same way
    #[arg(long)]
    freeze: bool,
}

impl Check {
    pub fn run(self) -> Outcome {
        let scene = self.scene.open(None)?.scene;
        let prepared = scene.prepare()?;
        let report = prepared.report();
        let frozen = report.frozen.to_toml();
        if self.scene.device.is_some() {
            prepared.check_fit(&self.scene.open_device(&scene)?)?;
        }
        if self.freeze {
            warn_all(&report.warnings);
            return say(frozen.trim_end());
        }
        say(format!("{frozen}\n{}", as_comments(&report)))
    }
}

/// Writes the report as TOML comments, so that the whole output is still a scene.
fn as_comments(report: &Report) -> String {
    let mut lines = Vec::new();
    for flock in &report.flocks {
        lines.extend([
            format!("flock `{}`", flock.name),
            format!("  neighbours         {:.1}  (about 20 works well; with `nearest`, up to 400)", flock.neighbours),
            format!("  separation radius  {:.2} of the perception radius  (about half)", flock.separation_share),
            format!("  turning circle     {:.1} perception radii  (a few)", flock.turning_circle),
            format!("  ticks to cross     {:.1}, for one perception radius  (several)", flock.ticks_to_cross),
        ]);
    }
    lines.extend(report.channels.iter().map(|(name, choice)| format!("mask `{name}`: {choice}")));
    let [gpu, cpu, masks] = [report.gpu_memory, report.cpu_memory, report.mask_memory].map(|bytes| bytes as f64 / 1e6);
    let of_masks = if report.mask_memory > 0 { format!("; masks are {masks:.1} MB of each") } else { String::new() };
    lines.push(format!("memory: {gpu:.1} MB on a GPU, {cpu:.1} MB on the CPU, besides the frame{of_masks}"));
    lines.extend(report.advice.iter().map(|advice| format!("advice: {advice}")));
    lines.extend(report.warnings.iter().map(|warning| format!("warning: {warning}")));
    // A warning can quote a file, and a line end in that would close the comment.
    let comments: Vec<_> = lines.iter().map(|line| format!("# {}", line.replace(char::is_control, " "))).collect();
    comments.join("\n")
}
