//! The controls that the editor is made of.

use leptos::{html::Input, prelude::*};
use solderless_task_set::{MAX_NAME, Name, name};

/// Microseconds as milliseconds, with no more digits than they need.
pub fn in_ms(micros: u64) -> String {
    let fraction = format!(".{:03}", micros % 1000);
    format!("{}{}", micros / 1000, fraction.trim_end_matches('0').trim_end_matches('.'))
}

/// A field for a number with three decimals, which is kept in thousandths. Empty is `None`.
pub fn thousandths(
    label: Option<String>,
    placeholder: &'static str,
    value: impl Fn() -> Option<u32> + 'static,
    set: impl Fn(Option<u32>) + 'static,
) -> AnyView {
    // A negative number becomes one that every check refuses.
    let typed = |input: &web_sys::HtmlInputElement| match input.value_as_number() {
        number if number.is_nan() => None,
        ..0.0 => Some(u32::MAX),
        number => Some((number * 1000.0).round() as u32),
    };
    let input = NodeRef::<Input>::new();
    // What is being typed is left alone, or "1.0" could never become "1.05".
    Effect::new(move || {
        let (value, Some(input)) = (value(), input.get()) else { return };
        let is_being_cleared = value == Some(0) && input.matches(":focus").unwrap_or(false);
        if typed(&input) != value && !(is_being_cleared && typed(&input).is_none()) {
            input.set_value(&value.map_or_default(|value| in_ms(value.into())));
        }
    });
    view! {
        <input
            type="number"
            inputmode="decimal"
            min="0"
            step="any"
            aria-label=label
            placeholder=placeholder
            node_ref=input
            on:input=move |event| set(typed(&event_target(&event)))
        />
    }
    .into_any()
}

pub fn name_field(
    label: Option<String>,
    value: impl Fn() -> Name + Send + Sync + 'static,
    set: impl Fn(Name) + 'static,
) -> AnyView {
    view! {
        <input
            maxlength=MAX_NAME
            autocapitalize="none"
            spellcheck="false"
            aria-label=label
            prop:value=move || value().to_string()
            on:input=move |event| set(name(&event_target_value(&event)))
        />
    }
    .into_any()
}

/// `options` gives the words for each, and the place of the chosen one.
pub fn choice(
    label: Option<String>,
    options: impl Fn() -> (Vec<String>, usize) + Send + Sync + 'static,
    choose: impl Fn(usize) + 'static,
) -> AnyView {
    let options = Memo::new(move |_| options());
    let option = move |(place, words)| {
        view! { <option value=place prop:selected=move || options.read().1 == place>{words}</option> }
    };
    let on_change = move |event| _ = event_target_value(&event).parse().map(&choose);
    view! {
        <select aria-label=label on:change=on_change>
            {move || options.get().0.into_iter().enumerate().map(option).collect_view()}
        </select>
    }
    .into_any()
}

pub fn labelled(words: &'static str, field: AnyView) -> AnyView {
    view! { <label><span>{words}</span>{field}</label> }.into_any()
}

/// A square button that shows a sign.
pub fn sign(sign: &'static str, label: String, press: impl Fn() + 'static) -> AnyView {
    view! {
        <button type="button" class="button sign" aria-label=label.clone() title=label on:click=move |_| press()>
            {sign}
        </button>
    }
    .into_any()
}

pub fn button(
    words: &'static str,
    is_disabled: impl Fn() -> bool + Send + Sync + 'static,
    press: impl Fn() + 'static,
) -> AnyView {
    view! { <button type="button" class="button" disabled=is_disabled on:click=move |_| press()>{words}</button> }
        .into_any()
}

/// A view for each place. Those that stay are kept, and so is the focus in them.
pub fn rows(
    count: impl Fn() -> usize + Clone + Send + Sync + 'static,
    row: impl Fn(usize) -> AnyView + Clone + Send + 'static,
) -> AnyView {
    view! { <For each=move || 0..count() key=|place| *place children=row /> }.into_any()
}
