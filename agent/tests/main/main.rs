//! Tests of whole cartridges and of the command. They share one binary, which links once.

mod command;
mod cubes;
mod foreign;
mod rtos;
mod simulator;
#[path = "../support/mod.rs"]
mod support;
