//! What this copy of the site has, and where others can reach it.

use js_sys::{Array, Reflect, Uint8Array};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Response;

/// The address of one of the site's files. A hosted site keeps them in a folder for each release.
/// Workers are in that folder themselves, and need none of this.
pub fn address(path: &str) -> String {
    let release = document().document_element().and_then(|root| root.get_attribute("data-release"));
    release.unwrap_or_default() + path
}

/// Fetches one of the site's files, or a `blob:` address. The error is what the server said, if anything.
pub async fn fetch(path: &str) -> Result<Vec<u8>, String> {
    let address = if path.starts_with("blob:") { path.into() } else { address(path) };
    let fetched = async {
        let response: Response =
            JsFuture::from(window().fetch_with_str(&address)).await.ok()?.unchecked_into();
        let buffer = JsFuture::from(response.array_buffer().ok()?).await.ok()?;
        Some((response.status(), Uint8Array::new(&buffer).to_vec()))
    };
    match fetched.await {
        Some((200, bytes)) => Ok(bytes),
        // So `solderless dev` explains why it cannot make a file.
        Some((409, reason)) => Err(String::from_utf8_lossy_owned(reason)),
        _ => Err(String::new()),
    }
}

/// The content of `site.json`.
#[derive(Clone, Default)]
pub struct Site {
    public_url: Option<String>,
    /// Every app that can be played here.
    pub apps: Vec<App>,
}

/// One of a site's apps.
#[derive(Clone)]
pub struct App {
    /// Its name in scenarios.
    pub name: String,
    /// The address of its wasm.
    pub cartridge: String,
    /// The run that the front page plays.
    pub demo: Option<Vec<u8>>,
    /// Whether the front page shows it.
    pub has_card: bool,
}

/// Who can open a link.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Only this computer.
    ThisComputer,
    /// Only this network.
    ThisNetwork,
    /// Anyone.
    Anyone,
}

impl Reach {
    /// A sentence for a link that not everyone can open.
    pub fn warning(self) -> Option<String> {
        let place = match self {
            Self::ThisComputer => "computer",
            Self::ThisNetwork => "network",
            Self::Anyone => return None,
        };
        Some(format!(
            "This link works only on this {place}, because that is where the page is served."
        ))
    }
}

impl Site {
    /// `None` if it cannot be loaded.
    pub async fn fetch() -> Option<Self> {
        let response: Response = JsFuture::from(window().fetch_with_str(&address("site.json")))
            .await
            .ok()?
            .unchecked_into();
        let index = JsFuture::from(response.json().ok()?).await.ok()?;
        let field = |object: &JsValue, name: &str| Reflect::get(object, &name.into()).ok();
        let text = |object: &JsValue, name| field(object, name)?.as_string();
        let app = |app| {
            Some(App {
                name: text(&app, "name")?,
                cartridge: text(&app, "cartridge")?,
                has_card: field(&app, "card")?.is_truthy(),
                demo: field(&app, "demo")
                    .filter(Array::is_array)
                    .map(|bytes| Uint8Array::new(&bytes).to_vec()),
            })
        };
        let apps = field(&index, "apps")?
            .dyn_into::<Array>()
            .ok()?
            .iter()
            .map(app)
            .collect::<Option<_>>()?;
        Some(Self { public_url: text(&index, "public_url"), apps })
    }

    /// The address that shared links should lead to, without a fragment.
    pub fn address_to_share(&self) -> (String, Reach) {
        let address =
            self.public_url.clone().unwrap_or_else(|| location().href().unwrap_or_default());
        let reach =
            web_sys::Url::new(&address).map_or(Reach::Anyone, |url| reach_of(&url.hostname()));
        (address.split('#').next().unwrap_or_default().into(), reach)
    }
}

fn reach_of(host: &str) -> Reach {
    match host.parse::<std::net::Ipv4Addr>() {
        Ok(address) if address.is_loopback() || address.is_unspecified() => Reach::ThisComputer,
        Ok(address) if address.is_private() || address.is_link_local() => Reach::ThisNetwork,
        _ if matches!(host, "localhost" | "[::1]") || host.ends_with(".localhost") => {
            Reach::ThisComputer
        }
        _ if host.ends_with(".local") || !host.contains(['.', ':']) => Reach::ThisNetwork,
        _ => Reach::Anyone,
    }
}
