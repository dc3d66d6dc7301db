//! The server's tests, in one binary. All of their traffic goes to servers that they start on loopback.
#![cfg(unix)]

mod colony;
mod decoding;
mod load;
mod lockstep;
mod mirror;
mod persistence;
mod safety;
mod support;
