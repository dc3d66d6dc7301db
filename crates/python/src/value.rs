//! Between Python's plain data and the values of a scene file.

use std::collections::BTreeMap;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use throng::Value;

use crate::errors::{Failure, Outcome};

/// How deep lists and dicts may nest. One that holds itself is deeper.
const MAX_DEPTH: u32 = 32;

/// Converts booleans, numbers, strings, paths, lists, tuples, dicts, and NumPy's arrays and numbers.
pub fn from_python(object: &Bound<'_, PyAny>) -> Outcome<Value> {
    convert(object, 0)
}

fn convert(object: &Bound<'_, PyAny>, depth: u32) -> Outcome<Value> {
    if depth > MAX_DEPTH {
        return Err(Failure::input(format!("the value nests more than {MAX_DEPTH} deep")));
    }
    let inner = |item: &Bound<'_, PyAny>| convert(item, depth + 1);
    if object.is_instance_of::<PyBool>() {
        Ok(Value::Bool(object.extract()?))
    } else if object.is_instance_of::<PyInt>() {
        let too_large = |_| Failure::input("a whole number in a scene must be under 2 ** 127");
        Ok(Value::Integer(object.extract().map_err(too_large)?))
    } else if object.is_instance_of::<PyFloat>() {
        Ok(Value::Float(object.extract()?))
    } else if object.is_instance_of::<PyString>() {
        Ok(Value::Text(object.extract()?))
    } else if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
        Ok(Value::List(object.try_iter()?.map(|item| inner(&item?)).collect::<Outcome<_>>()?))
    } else if let Ok(dict) = object.cast::<PyDict>() {
        let mut entries = BTreeMap::new();
        for (key, value) in dict.copy()? {
            let key = key.extract().map_err(|_| Failure::input(format!("the key {key} must be a string")))?;
            entries.insert(key, inner(&value)?);
        }
        Ok(Value::Table(entries))
    } else if object.hasattr("tolist")? {
        inner(&object.call_method0("tolist")?)
    } else if object.hasattr("__fspath__")? {
        inner(&object.call_method0("__fspath__")?)
    } else {
        let kind = object.get_type().name()?;
        Err(Failure::input(format!("a scene cannot hold a `{kind}`; use numbers, strings, lists and dicts")))
    }
}

pub fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Bool(flag) => flag.into_bound_py_any(py),
        Value::Integer(whole) => whole.into_bound_py_any(py),
        Value::Float(number) => number.into_bound_py_any(py),
        Value::Text(text) => text.into_bound_py_any(py),
        Value::List(items) => {
            items.iter().map(|item| to_python(py, item)).collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        Value::Table(entries) => {
            let dict = PyDict::new(py);
            for (key, entry) in entries {
                dict.set_item(key, to_python(py, entry)?)?;
            }
            Ok(dict.into_any())
        }
        other => other.to_string().into_bound_py_any(py),
    }
}
