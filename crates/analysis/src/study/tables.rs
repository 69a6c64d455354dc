//! A study as tables, for the page and for Markdown.

use super::{Row, Study};
use crate::{Moment, Percent, Span, response::Demand};

const NOTHING: &str = "–";

/// Text in rows and columns. The first column names the row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// The columns' titles.
    pub titles: &'static [&'static str],
    /// The cells.
    pub rows: Vec<Vec<String>>,
}

impl Row {
    /// Whether its bound is within its deadline, if it has one.
    pub fn meets_deadline(&self) -> Option<bool> {
        self.deadline.map(|deadline| self.bound.is_ok_and(|bound| bound.response <= deadline))
    }

    fn interval(&self, demand: Demand) -> String {
        match (self.deadline, demand.jobs, Span(demand.period)) {
            (Some(_), 1, period) => period.to_string(),
            (None, 1, period) => format!("≥\u{a0}{period}"),
            (_, jobs, period) => format!("{jobs}\u{a0}in\u{a0}{period}"),
        }
    }

    fn seen(&self) -> String {
        span(self.worst_response.map(|(response, _)| response))
    }
}

fn span(cycles: Option<u64>) -> String {
    cycles.map_or(NOTHING.into(), |cycles| Span(cycles).to_string())
}

impl Study {
    /// What the columns of [`bounds`](Self::bounds) mean, a paragraph each.
    pub const METHOD: [&str; 4] = [
        "T is a periodic task's period. For any other task it is the shortest interval that was seen \
         between jobs, or the shortest in which a burst of so many came. Such a job lasts from the \
         task's waking until its next wait, or for one message of a queue.",
        "C is the most processor time that a job, or a whole burst, was seen to take, with the switch \
         to it. S is the longest that a job slept or waited for a device or a queue. B is the \
         blocking by locks, ceilings and critical sections. Locks have no inheritance, so B includes \
         whatever can preempt their holders. A ceiling is taken to hold off every task that was not \
         seen to preempt it.",
        "The bound is the least R with R = C + S + B + Σ ⌈(R + J) / T⌉ × C, summed over the other \
         tasks of the same priority and above. J is R − C for a task that waits within its jobs, and \
         otherwise 0. Where R is longer than T, the jobs that follow are tried too. For a \
         task without a period, or with a deadline beyond it, every size of burst is measured, and \
         the one that allows least counts. So R can be less than the table's T and C alone give.",
        "The bound holds for any phases of the tasks, but only for the costs and intervals that were \
         seen. So measure a run that does the worst that the app can.",
    ];

    /// Which stretch was measured, in a sentence.
    pub fn coverage(&self) -> String {
        format!("Measured from {} to {}.", Moment(self.measured.0), Moment(self.measured.1))
    }

    /// What was measured of each task.
    pub fn tasks(&self) -> Table {
        let cells = |row: &Row| {
            vec![
                row.name.clone(),
                row.priority.to_string(),
                row.interval(row.pace),
                row.jobs.to_string(),
                Span(row.worst_execution).to_string(),
                row.seen(),
                row.deadline.map_or(NOTHING.into(), |_| row.missed.to_string()),
                Percent(row.load).to_string(),
            ]
        };
        let titles = &[
            "Task",
            "Priority",
            "Period",
            "Jobs",
            "Worst execution",
            "Worst response",
            "Missed",
            "Load",
        ];
        Table { titles, rows: self.rows.iter().map(cells).collect() }
    }

    /// Each task's bound, beside the worst that was seen.
    pub fn bounds(&self) -> Table {
        let cells = |row: &Row| {
            let verdict = match row.meets_deadline() {
                Some(true) => "✓\u{a0}met",
                Some(false) if row.missed > 0 => "✗\u{a0}missed",
                Some(false) => "✗\u{a0}at\u{a0}risk",
                None => NOTHING,
            };
            vec![
                row.name.clone(),
                row.priority.to_string(),
                row.interval(row.demand),
                Span(row.demand.cost).to_string(),
                Percent(row.demand.utilisation()).to_string(),
                Span(row.suspension).to_string(),
                span(row.bound.ok().map(|bound| bound.blocking)),
                row.bound.map_or("unbounded".into(), |bound| Span(bound.response).to_string()),
                row.seen(),
                span(row.deadline),
                verdict.into(),
            ]
        };
        let titles = &[
            "Task",
            "Priority",
            "T",
            "C",
            "C / T",
            "S",
            "B",
            "Bound R",
            "Worst seen",
            "Deadline",
            "Verdict",
        ];
        Table { titles, rows: self.rows.iter().map(cells).collect() }
    }

    /// All of it, as a part of a report.
    pub fn markdown(&self, title: &str) -> String {
        let findings: String =
            self.findings.iter().map(|text| format!("- {}\n", escaped(text))).collect();
        format!(
            "# Timing analysis: {}\n\n{} The tasks used {} of the processor.\n\n## Tasks\n\n{}\n\
             ## Response times\n\n{}\n{findings}\n## Method\n\n{}\n",
            escaped(title),
            escaped(&self.coverage()),
            Percent(self.load()),
            self.tasks().markdown(),
            self.bounds().markdown(),
            Self::METHOD.join("\n\n"),
        )
    }
}

impl Table {
    fn markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let titles = line(self.titles.iter().map(|title| title.to_string()).collect());
        let rule = format!("|---|{}\n", "--:|".repeat(self.titles.len() - 1));
        let rows = self.rows.iter().map(|row| line(row.iter().map(|cell| escaped(cell)).collect()));
        [titles, rule].into_iter().chain(rows).collect()
    }
}

/// Names come from the app, and must stay text.
fn escaped(text: &str) -> String {
    let mut safe = String::new();
    for character in text.chars() {
        if "\\`*_[]<>|#&~$!@".contains(character) {
            safe.push('\\');
        }
        safe.push(if character.is_control() || character == '\u{a0}' { ' ' } else { character });
    }
    safe
}
