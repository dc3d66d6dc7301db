//! The report: a Markdown table that grows as the figures come, or JSON at the end.

use std::time::Instant;

use serde_json::{Map, Value, json};
use sysinfo::{CpuRefreshKind, System};
use throng::{Device, World};

use crate::cli::failure::{Outcome, say};

/// One piece of work, and what was found.
#[derive(Default)]
pub struct Row {
    work: String,
    ms: Option<f64>,
    /// The names and milliseconds of whatever was timed in turn with this work, for comparison.
    beside: Vec<(&'static str, f64)>,
    /// Other numbers, by name.
    figures: Vec<(&'static str, f64)>,
    /// The GPU's own milliseconds for each pass.
    passes: Vec<(&'static str, f64)>,
    verdict: Option<&'static str>,
    failure: Option<String>,
}

impl Row {
    pub fn timed(work: impl Into<String>, ms: f64) -> Self {
        Self { work: work.into(), ms: Some(ms), ..Self::default() }
    }

    pub fn passed(work: impl Into<String>, verdict: &'static str) -> Self {
        Self { work: work.into(), verdict: Some(verdict), ..Self::default() }
    }

    pub fn failed(work: impl Into<String>, failure: impl ToString) -> Self {
        Self { work: work.into(), failure: Some(failure.to_string()), ..Self::default() }
    }

    pub fn beside(mut self, other: &'static str, ms: f64) -> Self {
        self.beside.push((other, ms));
        self
    }

    pub fn figure(mut self, name: &'static str, value: f64) -> Self {
        self.figures.push((name, value));
        self
    }

    /// Adds the passes of the world's last tick, and of whatever has been drawn since.
    pub fn passes_of(self, world: &mut World) -> Outcome<Self> {
        Ok(Self { passes: world.stats()?.pass_ms, ..self })
    }

    /// Returns the row as a line of the Markdown table.
    fn to_markdown(&self, table: &str) -> String {
        let mut notes = Vec::new();
        for (name, other_ms) in &self.beside {
            let ratio = self.ms.unwrap_or(0.0) / other_ms;
            notes.push(format!("{ratio:.2}x the time of {name} ({other_ms:.3})"));
        }
        for (name, value) in &self.figures {
            notes.push(format!("{name}: {value:.0}"));
        }
        if let Some(verdict) = self.verdict {
            notes.push(verdict.to_string());
        }
        if let Some(failure) = &self.failure {
            notes.push(format!("FAILED: {}", failure.replace(['\n', '|'], " ")));
        }
        let passes: Vec<String> = self.passes.iter().map(|(name, ms)| format!("{name} {ms:.3}")).collect();
        let ms = self.ms.map(|ms| format!("{ms:.3}")).unwrap_or_default();
        format!("| {table} | {} | {ms} | {} | {} |", self.work, notes.join("; "), passes.join(", "))
    }

    fn to_json(&self, table: &str) -> Value {
        let map = |pairs: &[(&str, f64)]| -> Map<_, _> {
            pairs.iter().map(|&(name, value)| (name.to_string(), value.into())).collect()
        };
        json!({
            "table": table,
            "work": self.work,
            "ms": self.ms,
            "beside_ms": map(&self.beside),
            "figures": map(&self.figures),
            "pass_ms": map(&self.passes),
            "verdict": self.verdict,
            "failure": self.failure,
        })
    }
}

pub struct Report {
    /// The name of the table that rows are now added to.
    pub table: String,
    /// The document's head and its rows so far, if JSON is wanted.
    json: Option<(Value, Vec<Value>)>,
    failures: usize,
    began: Instant,
}

fn cpu_name() -> Option<String> {
    let mut system = System::new().ok()?;
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    Some(system.cpus().first()?.brand().trim().to_string())
}

impl Report {
    /// Starts a report with a description of the machine. Markdown is printed as it comes.
    pub fn begin(device: &Device, as_json: bool) -> Outcome<Self> {
        let (kind, caveat) = match (device.wgpu(), device.is_hardware()) {
            (None, _) => ("cpu", "the CPU device"),
            (_, true) => ("hardware", "hardware"),
            (_, false) => ("software", "a software adapter, with less work; these are no GPU's times"),
        };
        let version = env!("CARGO_PKG_VERSION");
        let system = format!("{} {}", std::env::consts::OS, std::env::consts::ARCH);
        let cpu = cpu_name().unwrap_or("an unknown CPU".into());
        let threads = rayon::current_num_threads();
        let name = device.name();
        let driver = device.driver();
        if !as_json {
            say(format!("throng {version} on {system}; {cpu}, {threads} threads\n"))?;
            say(format!("{}: {caveat}\n", format!("{name} {driver}").trim()))?;
            say("| Table | Work | ms | Found | Passes, in ms |\n|---|---|---|---|---|")?;
        }
        let head = json!({
            "throng": version, "system": system, "cpu": cpu, "threads": threads,
            "device": name, "driver": driver, "kind": kind,
        });
        Ok(Self {
            table: String::new(),
            json: as_json.then_some((head, Vec::new())),
            failures: 0,
            began: Instant::now(),
        })
    }

    pub fn add(&mut self, row: Row) -> Outcome {
        self.failures += usize::from(row.failure.is_some());
        match &mut self.json {
            Some((_, rows)) => rows.push(row.to_json(&self.table)),
            None => say(row.to_markdown(&self.table))?,
        }
        Ok(())
    }

    /// Prints the JSON, or the last line of the Markdown. Returns how many rows failed.
    pub fn end(self) -> Outcome<usize> {
        let seconds = self.began.elapsed().as_secs_f64();
        match self.json {
            Some((mut document, rows)) => {
                document["rows"] = rows.into();
                document["failures"] = self.failures.into();
                document["seconds"] = seconds.into();
                say(document)?;
            }
            None => say(format!("\n{} failed, in {seconds:.0} s", self.failures))?,
        }
        Ok(self.failures)
    }
}
