//! The engine, bound for JavaScript. It is private to the npm package: `js/engine.ts` is its only caller, and makes one
//! call at a time.

#![cfg(target_family = "wasm")]

mod drawing;
mod failure;
mod queries;
mod recovery;
mod scene;
mod session;
mod value;
