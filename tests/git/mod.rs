//! The git segments, on real repositories.

mod branch;
mod repo;
