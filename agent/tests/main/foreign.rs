//! Cartridges that our build did not make. The host, not the cartridge, sets their limits.

use crate::support::{Finished, scratch, solderless};

fn run_cartridge(name: &str, wasm: &[u8]) -> Finished {
    solderless(&[
        "run",
        "static/scenarios/cubes-loss.toml",
        "--cartridge",
        &scratch(&format!("{name}.wasm"), wasm),
    ])
}

/// A module with a mailbox at address 0 that starts with `mailbox`, and whose run is `body`.
fn module(pages: u32, mailbox: &str, body: &str) -> Vec<u8> {
    let text = format!(
        r#"(module (memory (export "memory") {pages}) (data (i32.const 0) "{mailbox}")
             (func (export "solderless_mailbox") (result i32) i32.const 0)
             (func (export "solderless_run") {body}))"#
    );
    wat::parse_str(text).unwrap()
}

#[test]
fn what_is_not_a_cartridge_is_refused_with_the_reason() {
    run_cartridge("text", b"hello").assert_refused("not valid wasm");
    run_cartridge("empty", &wat::parse_str("(module)").unwrap())
        .assert_refused("lacks solderless_mailbox");
    let importing = wat::parse_str(r#"(module (import "env" "open" (func)))"#).unwrap();
    run_cartridge("importing", &importing).assert_refused("can import nothing");
    run_cartridge("huge", &module(1000, r"\01", "")).assert_refused("memory");
    run_cartridge("newer", &module(2, r"\63", "")).assert_refused("interface version 99");
}

#[test]
fn a_cartridge_that_breaks_the_rules_is_ended() {
    run_cartridge("unmetered", &module(2, r"\01", "(loop br 0)"))
        .assert_refused("stopped answering");
    run_cartridge("never-arrives", &module(2, r"\01", "")).assert_refused("stopped answering");
    run_cartridge("overlong", &module(2, r"\01\00\00\00\01\00\00\00\ff\ff\ff\ff", ""))
        .assert_refused("must not");
}
