//! Scene values to and from JavaScript.

use js_sys::{Array, Number, Object};
use throng::Value;
use wasm_bindgen::prelude::*;

use crate::failure::{Failure, Outcome};

/// How deep arrays and objects may lie inside each other. One that holds itself would never end.
const MAX_DEPTH: u32 = 16;

pub fn table<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    Value::Table(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

/// Returns the numbers of a point or a velocity of `world`: without its z, unless that is 3D.
pub fn components(world: &throng::World, vector: throng::glam::DVec3) -> Vec<f64> {
    vector.to_array()[..if world.depth().is_some() { 3 } else { 2 }].into()
}

/// Reads two or three numbers.
pub fn vector_of(numbers: &[f64]) -> Outcome<throng::Vector> {
    match *numbers {
        [x, y] => Ok([x, y].into()),
        [x, y, z] => Ok([x, y, z].into()),
        _ => Err(Failure::invalid("a point must have two or three numbers")),
    }
}

pub fn list(items: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    Value::List(items.into_iter().map(Into::into).collect())
}

/// Converts a value. A whole number that a `number` cannot hold becomes a `bigint`.
pub fn to_js(value: &Value) -> JsValue {
    match value {
        Value::Bool(yes) => (*yes).into(),
        Value::Integer(whole) if whole.unsigned_abs() > Number::MAX_SAFE_INTEGER as u128 => (*whole).into(),
        Value::Integer(whole) => (*whole as f64).into(),
        Value::Float(number) => (*number).into(),
        Value::Text(text) => text.into(),
        Value::List(items) => items.iter().map(to_js).collect::<Array>().into(),
        Value::Table(entries) => {
            let pairs: Array = entries.iter().map(|(key, value)| Array::of2(&key.into(), &to_js(value))).collect();
            Object::from_entries(&pairs).map_or(JsValue::UNDEFINED, Into::into)
        }
        _ => JsValue::UNDEFINED,
    }
}

pub fn from_js(value: &JsValue) -> Outcome<Value> {
    from_js_at(value, 0)
}

fn from_js_at(value: &JsValue, depth: u32) -> Outcome<Value> {
    if depth > MAX_DEPTH {
        return Err(Failure::invalid(format!("a value may be nested at most {MAX_DEPTH} deep")));
    }
    if let Some(yes) = value.as_bool() {
        return Ok(yes.into());
    }
    if let Some(number) = value.as_f64() {
        return Ok(if Number::is_safe_integer(value) { (number as i64).into() } else { number.into() });
    }
    if let Some(text) = value.as_string() {
        return Ok(text.into());
    }
    if let Ok(whole) = i128::try_from(value.clone()) {
        return Ok(Value::Integer(whole));
    }
    if let Some(items) = value.dyn_ref::<Array>() {
        return items.iter().map(|item| from_js_at(&item, depth + 1)).collect::<Outcome<_>>().map(Value::List);
    }
    if !value.is_object() {
        return Err(Failure::invalid("a value must be a number, a string, a boolean, an array or an object"));
    }
    let entry = |pair: JsValue| {
        let pair: Array = pair.unchecked_into();
        Ok((pair.get(0).as_string().unwrap_or_default(), from_js_at(&pair.get(1), depth + 1)?))
    };
    Object::entries(value.unchecked_ref()).iter().map(entry).collect::<Outcome<_>>().map(Value::Table)
}
