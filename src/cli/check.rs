//! `throng check`

use clap::Args;
use throng::Report;

use super::failure::{Outcome, say};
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
        let (report, frozen) = (scene.check()?, scene.freeze()?.to_toml());
        if self.scene.device.is_some() {
            self.scene.device(&scene)?.admit(&scene)?;
        }
        if self.freeze { say(frozen.trim_end()) } else { say(format!("{frozen}\n{}", comments(&report))) }
    }
}

/// As TOML comments, so that the whole output is still a scene.
fn comments(report: &Report) -> String {
    let mut lines = Vec::new();
    for flock in &report.flocks {
        lines.extend([
            format!("flock `{}`", flock.name),
            format!("  neighbours         {:.1}  (about 20 works well)", flock.neighbours),
            format!("  separation radius  {:.2} of the perception radius  (about half)", flock.separation_share),
            format!("  turning circle     {:.1} perception radii  (a few)", flock.turning_circle),
            format!("  ticks to cross     {:.1}, for one perception radius  (several)", flock.ticks_to_cross),
        ]);
    }
    let [gpu, cpu] = [report.gpu_memory, report.cpu_memory].map(|bytes| bytes as f64 / 1e6);
    lines.push(format!("memory: {gpu:.1} MB on a GPU, {cpu:.1} MB on the CPU, besides the frame"));
    lines.extend(report.advice.iter().map(|advice| format!("advice: {advice}")));
    lines.iter().map(|line| format!("# {line}")).collect::<Vec<_>>().join("\n")
}
