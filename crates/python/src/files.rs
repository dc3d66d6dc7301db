//! Checkpoints and takes, and their files.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::errors::Outcome;
use crate::scene::Scene;

#[pyclass(module = "throng._throng", frozen)]
pub struct Checkpoint(pub throng::Checkpoint);

#[pymethods]
impl Checkpoint {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> Outcome<Self> {
        Ok(Self(py.detach(|| throng::Checkpoint::load(path))?))
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: &[u8]) -> Outcome<Self> {
        Ok(Self(py.detach(|| throng::Checkpoint::from_bytes(data))?))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Outcome {
        Ok(py.detach(|| self.0.save(path))?)
    }

    fn to_bytes(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| self.0.to_bytes())
    }

    fn tick(&self) -> u64 {
        self.0.tick()
    }
}

#[pyclass(module = "throng._throng", frozen)]
pub struct Take(pub throng::Take);

#[pymethods]
impl Take {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> Outcome<Self> {
        Ok(Self(py.detach(|| throng::Take::load(path))?))
    }

    #[staticmethod]
    fn parse(py: Python<'_>, text: &str) -> Outcome<Self> {
        Ok(Self(py.detach(|| throng::Take::parse(text))?))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Outcome {
        Ok(py.detach(|| throng::write_whole(path, |file| file.write_all(self.0.to_text().as_bytes())))?)
    }

    fn to_text(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.to_text())
    }

    fn ticks(&self) -> u64 {
        self.0.ticks()
    }

    fn seconds(&self, tick_rate: u32) -> f64 {
        self.0.seconds(tick_rate)
    }

    fn scene(&self, scene: Scene) -> Outcome<Scene> {
        Ok(Scene(self.0.scene(&scene.0)?))
    }
}
