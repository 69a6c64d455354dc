//! Looks names up as people type them, and says what they probably meant.

/// Longer than any name. Comparing more would only cost time.
const LONGEST_TYPO: usize = 40;

/// Finds the item called `typed`, in any letter case, and returns it with its position.
///
/// The error names the nearest valid name. `what` says what kind of thing was looked for.
pub fn find_by_name<'a, T>(
    what: &str,
    typed: &str,
    items: &'a [T],
    name: impl Fn(&T) -> &str,
) -> Result<(usize, &'a T), String> {
    let found =
        items.iter().enumerate().find(|(_, item)| name(item).eq_ignore_ascii_case(typed.trim()));
    found.ok_or_else(|| unknown(what, typed, &items.iter().map(name).collect::<Vec<_>>()))
}

fn unknown(what: &str, typed: &str, names: &[&str]) -> String {
    let typed: String = typed.chars().take(LONGEST_TYPO).collect();
    let (problem, lower) =
        (format!("unknown {what} \"{}\"", typed.escape_debug()), typed.to_ascii_lowercase());
    // Jaro-Winkler favours a shared beginning, so "duration" finds "duration_ms".
    let likeness =
        |name: &str| (strsim::jaro_winkler(&lower, &name.to_ascii_lowercase()) * 1000.0) as u32;
    match (names.iter().rev().max_by_key(|name| likeness(name)), names.len()) {
        (None, _) => format!("{problem}: there are none"),
        (Some(nearest), 1) => format!("{problem}: did you mean \"{nearest}\"?"),
        (Some(nearest), _) => {
            format!("{problem}: did you mean \"{nearest}\"? (valid: {})", names.join(", "))
        }
    }
}
