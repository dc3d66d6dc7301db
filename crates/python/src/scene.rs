//! Scenes.

use std::path::PathBuf;

use pyo3::prelude::*;
use throng::Value;

use crate::errors::{Failure, Outcome};
use crate::value::{from_python, to_python};

#[pyclass(module = "throng._throng", from_py_object)]
#[derive(Clone)]
pub struct Scene(pub throng::Scene);

#[pymethods]
impl Scene {
    #[staticmethod]
    fn load(path: PathBuf) -> Outcome<Self> {
        Ok(Self(throng::Scene::load(path)?))
    }

    #[staticmethod]
    fn parse(toml: &str) -> Outcome<Self> {
        Ok(Self(throng::Scene::parse(toml)?))
    }

    #[staticmethod]
    fn from_dict(tables: &Bound<'_, PyAny>) -> Outcome<Self> {
        let Value::Table(tables) = from_python(tables)? else { return Err(Failure::input("a scene must be a dict")) };
        let line = |(key, value): (String, Value)| format!("{} = {value}\n", Value::Text(key));
        let toml: String = tables.into_iter().map(line).collect();
        Ok(Self(throng::Scene::from_bytes("the dict", toml.as_bytes())?))
    }

    #[staticmethod]
    fn built_in(name: &str) -> Outcome<Self> {
        Ok(Self(throng::Scene::built_in(name)?))
    }

    #[staticmethod]
    fn built_in_names() -> Vec<&'static str> {
        throng::Scene::built_in_names().into()
    }

    fn copy(&self) -> Self {
        self.clone()
    }

    fn get<'py>(&self, py: Python<'py>, path: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.0.get(path).map(|value| to_python(py, &value)).transpose()
    }

    fn set(&mut self, path: &str, value: &Bound<'_, PyAny>) -> Outcome {
        let value = from_python(value)?;
        Ok(self.0.set(path, value)?)
    }

    fn attach(&mut self, name: &str, contents: &[u8]) {
        self.0 = self.0.clone().attach(name, contents);
    }

    fn freeze(&self, py: Python<'_>) -> Outcome<Self> {
        Ok(Self(py.detach(|| self.0.freeze())?))
    }

    fn to_toml(&self) -> String {
        self.0.to_toml()
    }
}
