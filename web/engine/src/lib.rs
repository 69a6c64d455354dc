//! Runs a cartridge on the browser's own wasm engine, in a worker.

use std::ops::Range;

use js_sys::{Error, Function, Object, Reflect, Uint8Array, WebAssembly};
use solderless_bench::{Cartridge, Engine, Trap};
use solderless_wire::abi;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent, Response};

/// Up to this many bytes are copied one by one. A view of them would be garbage, thousands a second.
const FEW: usize = 1024;

/// One instance of a cartridge.
pub struct Browser {
    module: WebAssembly::Module,
    memory: WebAssembly::Memory,
    /// A view of the memory, which is empty once that has grown.
    bytes: Uint8Array,
    size: usize,
    mailbox: Function,
    run: Function,
}

/// The worker that this code runs in.
pub fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

/// Has this worker take jobs, and says so to whoever started it. One sent before that would be lost.
pub fn take_jobs(take: fn(JsValue)) {
    let on_message = Closure::<dyn Fn(_)>::new(move |event: MessageEvent| take(event.data()));
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    let _ = scope().post_message(&JsValue::NULL);
}

/// Wall time in milliseconds.
pub fn now() -> f64 {
    scope().performance().map_or(0.0, |performance| performance.now())
}

/// Fetches a cartridge and starts an instance of it.
pub async fn load(address: &str) -> Result<Cartridge<Browser>, String> {
    let engine = instantiate(address).await;
    Cartridge::load(
        engine.map_err(|error| format!("the app could not be loaded: {}", message(&error)))?,
    )
}

async fn instantiate(address: &str) -> Result<Browser, JsValue> {
    let response: Response =
        JsFuture::from(scope().fetch_with_str(address)).await?.unchecked_into();
    if !response.ok() {
        return Err(Error::new(&format!("the server answered {}", response.status())).into());
    }
    Browser::new(WebAssembly::Module::new(&JsFuture::from(response.array_buffer()?).await?)?)
}

impl Browser {
    fn new(module: WebAssembly::Module) -> Result<Self, JsValue> {
        // With nothing to import, a cartridge can reach nothing.
        let exports = WebAssembly::Instance::new(&module, &Object::new())?.exports();
        let export = |name: &str| Reflect::get(&exports, &name.into());
        let not_a_cartridge = |_| Error::new("this is not a cartridge");
        let memory: WebAssembly::Memory =
            export(abi::MEMORY_EXPORT)?.dyn_into().map_err(not_a_cartridge)?;
        let bytes = Uint8Array::new(&memory.buffer());
        Ok(Self {
            size: bytes.length() as usize,
            bytes,
            memory,
            mailbox: export(abi::MAILBOX_EXPORT)?.dyn_into().map_err(not_a_cartridge)?,
            run: export(abi::RUN_EXPORT)?.dyn_into().map_err(not_a_cartridge)?,
            module,
        })
    }

    /// Checks that the memory has these bytes, and returns their addresses.
    fn range(&self, address: usize, length: usize) -> Result<Range<u32>, Trap> {
        let end = address.checked_add(length).filter(|&end| end <= self.size);
        Ok(address as u32..end.ok_or(Trap::Garbled)? as u32)
    }
}

impl Engine for Browser {
    fn sibling(&self) -> Result<Self, Trap> {
        Self::new(self.module.clone()).map_err(classify)
    }

    fn mailbox(&mut self) -> Result<u32, Trap> {
        let address = self.mailbox.call0(&JsValue::UNDEFINED).map_err(classify)?;
        Ok(address.as_f64().ok_or(Trap::Garbled)? as u32)
    }

    fn run(&mut self) -> Result<(), Trap> {
        let ran = self.run.call0(&JsValue::UNDEFINED);
        if self.bytes.length() == 0 {
            self.bytes = Uint8Array::new(&self.memory.buffer());
            self.size = self.bytes.length() as usize;
        }
        ran.map(drop).map_err(classify)
    }

    fn size(&self) -> usize {
        self.size
    }

    fn read(&self, address: usize, bytes: &mut [u8]) -> Result<(), Trap> {
        match self.range(address, bytes.len())? {
            few if few.len() <= FEW => {
                few.zip(bytes).for_each(|(at, byte)| *byte = self.bytes.get_index(at))
            }
            many => self.bytes.subarray(many.start, many.end).copy_to(bytes),
        }
        Ok(())
    }

    fn write(&mut self, address: usize, bytes: &[u8]) -> Result<(), Trap> {
        match self.range(address, bytes.len())? {
            few if few.len() <= FEW => {
                few.zip(bytes).for_each(|(at, &byte)| self.bytes.set_index(at, byte))
            }
            many => self.bytes.subarray(many.start, many.end).copy_from(bytes),
        }
        Ok(())
    }
}

fn message(error: &JsValue) -> String {
    error.dyn_ref::<Error>().map_or_default(|error| error.message().into())
}

/// Browsers tell traps apart only in words, and each in its own.
fn classify(error: JsValue) -> Trap {
    let message = message(&error);
    let is_overflow =
        ["of bounds", "call stack", "recursion"].iter().any(|words| message.contains(words));
    if is_overflow { Trap::StackOverflow } else { Trap::Other(message) }
}
